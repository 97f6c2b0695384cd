"""The host page, which joins `predict` and `levels`, and the routes of the API that belong to it."""

"""The host page, which joins `predict` and `levels`."""

"""The JSON API: the routes of the commands and their jobs, and those for the parts of a host page."""

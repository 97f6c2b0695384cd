"""A toy command in a package of its own: its function, its description and its view."""

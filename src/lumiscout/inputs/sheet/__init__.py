"""The one reader of a user's sheet: each row as a sample. `reader` puts the parts together."""

"""Draw any view in a terminal."""

"""What `recipe` has learned from published syntheses of oxides: their precursors and their temperatures."""

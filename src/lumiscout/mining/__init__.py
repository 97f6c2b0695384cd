"""From documents to mentions to paper counts."""

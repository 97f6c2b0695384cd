"""The chance that a compound forms."""

"""The learned guess at a cation's coordination."""

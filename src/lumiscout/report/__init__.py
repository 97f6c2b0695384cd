"""Figures, terminal views and the HTML report."""

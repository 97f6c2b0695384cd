"""Figures. Each is a function that returns a Matplotlib figure or a sketch."""

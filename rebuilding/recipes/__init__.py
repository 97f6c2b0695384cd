"""Fitting and scoring the model of `recipe`."""

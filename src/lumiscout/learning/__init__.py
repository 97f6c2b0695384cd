"""Estimators, grouped validation, intervals and model files."""

"""The public data sets, their loaders and the shipped facts."""

"""The network of computed properties, such as the gap and the density."""

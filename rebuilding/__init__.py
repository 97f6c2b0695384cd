"""Code that only rebuilds or scores the shipped models. It is run by `scripts/` and `benchmarks/`."""

"""Thin command-line fronts: parse arguments, call one function, show its result."""

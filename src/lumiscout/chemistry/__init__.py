"""Notation, ions and charge balance, the element table, features and crystal sites."""

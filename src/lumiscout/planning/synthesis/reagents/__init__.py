"""Reagents: how a label is read, what each compound is, and what it does when it is heated."""

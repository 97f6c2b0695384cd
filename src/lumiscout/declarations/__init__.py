"""How a command and its options are described, and how a typed value is read.

The command line imports this package to show its help, so no module here loads NumPy or pandas on import.
"""

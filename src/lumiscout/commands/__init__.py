"""The description of each command: its options, its function and its view.

The command line imports one of these modules to show its help. So each imports NumPy, pandas and the rest
of lumiscout inside its functions only.
"""

"""The model of Ce3+ on each site of a known crystal."""

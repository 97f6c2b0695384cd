"""The figures of a screen: what each criterion removed, and the trade-offs among the hosts that are left."""

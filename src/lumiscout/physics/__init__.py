"""Level energies, band edges, colour and stopping power: pure functions on arrays."""

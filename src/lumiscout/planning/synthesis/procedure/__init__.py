"""What is done with a route at the bench: its temperature, steps, hazards and fluxes."""

"""What is known of a host's lattice: its structure type, its sites, and the site that a dopant takes."""

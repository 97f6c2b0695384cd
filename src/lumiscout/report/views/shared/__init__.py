"""The parts that the views of several commands have."""

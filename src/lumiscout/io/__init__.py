"""Tables in and out, atomic writes, progress and the executor."""

"""Commands that take long, and so run in processes of their own."""

"""The shipped models, put together into one table per batch of hosts."""

"""What a view is made of. A block is plain data: it says what to show, and `html` and `terminal` draw it."""

"""Results in a reader's words: the sentences, headings and columns that views and figures share."""

"""Draw any view as HTML, for a report and for the web page."""

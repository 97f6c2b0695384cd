"""Results for a reader: `words`, `figures`, and views that `html` and `terminal` draw.

`level_diagram`, `importance` and `sweep` are figures too. Users import them from here.
"""

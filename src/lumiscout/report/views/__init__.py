"""One module for each command, which lays out its result as a `View`. `shared` has what several need.

A view must be quick to import and to build, as a terminal shows little of it. So a figure's module is
imported inside the function that draws it, and slow blocks are given as a function.
"""

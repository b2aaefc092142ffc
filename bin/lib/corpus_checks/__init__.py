"""The checks of bin/check-corpus.

A check is a function that takes a Context, and raises Failure or returns a line of figures. `plan`
lists them with their arguments, and `command` runs that list.
"""

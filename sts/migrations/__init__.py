"""Converts what earlier releases stored to the present formats.

There is one module for each stored thing. Its reader passes what it has read through that module,
so the rest of the code knows only the present format.
"""

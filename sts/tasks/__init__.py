"""The practitioner's wing has a module for each job on a user's own rows.

A task reads the rows' texts and works with their positions. Only its result joins those positions
to the user's cells again, so that no cell is ever converted.
"""

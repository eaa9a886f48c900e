"""Puts the results of tasks into words, tables and JSON for the terminal."""

"""This package turns raw strings into analysed sentences."""

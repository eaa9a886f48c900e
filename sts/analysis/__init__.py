"""This package compares and diagnoses finished runs, and makes tables, plots and reports."""

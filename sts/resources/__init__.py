"""Lexical resources: fetched, verified, cached and loaded."""

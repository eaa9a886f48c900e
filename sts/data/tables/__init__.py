"""Reads and writes users' files, as rows with texts and labels."""

"""Whole jobs that join the runner, its configuration and tracking, one for each command."""

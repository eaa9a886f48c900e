"""From raw strings to analysed sentences."""

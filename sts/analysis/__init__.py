"""Questions asked of finished runs, and the tables, plots and reports that answer them."""

"""Executors run work in this process, on threads, in processes or on a Dask cluster."""

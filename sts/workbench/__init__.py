"""The researcher's wing runs, sweeps, ablates, benchmarks and reports experiments."""

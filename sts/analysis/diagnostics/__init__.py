"""These analyses show where and why a system errs."""

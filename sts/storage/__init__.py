"""This package holds atomic writes, versioned manifests, checksums and the caches on disk."""

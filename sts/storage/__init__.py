"""Writes that are all or nothing, versioned manifests, checksums and the caches on disk."""

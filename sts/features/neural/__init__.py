"""These groups run a pretrained transformer."""

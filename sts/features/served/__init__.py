"""These groups send texts to a model behind an endpoint that the user names."""

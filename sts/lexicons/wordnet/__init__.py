"""WordNet 3.0, compiled once into arrays that worker processes share."""

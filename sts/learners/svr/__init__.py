"""These modules solve support vector regression. `solver` chooses between the methods."""

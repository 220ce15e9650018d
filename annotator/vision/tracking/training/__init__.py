"""Training the graph networks."""

"""The model registry: the trained models of each project, of every kind."""

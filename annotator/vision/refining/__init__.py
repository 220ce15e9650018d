"""Repairing poses and clocks from the people whom the cameras see together."""

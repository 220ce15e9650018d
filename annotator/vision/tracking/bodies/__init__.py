"""Tracking every class but people. Each object is a whole cuboid, with its own size and heading."""

"""Measuring the labels' errors from a random sample that a person checks."""

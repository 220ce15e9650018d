"""Frozen copies of the labels, split and exported."""

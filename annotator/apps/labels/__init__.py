"""Tracks, and the log of every change to them."""

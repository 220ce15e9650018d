"""Assigning frames to people, and following their progress."""

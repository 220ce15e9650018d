"""The graphs over boxes and over tracklets, and the networks that score them."""

"""The detection stage of a run: which pictures, with which detector, and the site detector's training."""

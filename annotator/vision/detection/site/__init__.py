"""The site detector: a small network that learns one site from the general detector's boxes."""

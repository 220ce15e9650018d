"""From the graphs' scores to tracks: across views, then in time."""

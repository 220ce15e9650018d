"""Review by doubt: what may be wrong with a set of tracks, how likely that is, and how much it matters. No torch."""

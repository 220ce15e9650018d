"""The queue of doubts, and the researcher's view of a run."""

"""Sequences: their frames, recordings, calibrations and detections."""

"""Calibrating in the browser, and refining a calibration from the people in it."""

"""Runs of the detector and tracker, and how their output joins the labels."""

"""Repairing poses and clocks from the people whom the cameras see together.

These are the parts that need the tracker. The rest of the geometry is in `calibration.solving`.
"""

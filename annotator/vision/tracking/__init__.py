"""The graph tracker: boxes are grouped into observations, one per person and frame, which are linked into tracks.

Inside this package ground positions are relative to `Rig.origin`, and `instant` is a frame's index, not its number.
"""

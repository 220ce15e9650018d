"""The graph tracker: boxes are grouped into observations, one per person and instant, which are linked into tracks.

Inside this package ground positions are relative to `Rig.origin`, and an instant is an index, not a frame number.
"""

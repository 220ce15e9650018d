"""Lifting 2D tracks to 3D: boxes whose identities are known become cuboids."""

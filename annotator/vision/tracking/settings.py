"""What the graph contains and what is proposed. The defaults are the shipped settings; the rest is for the ablation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # Temporal edges reach this far. 0 switches them off.
    window_s: float = 1.0
    # Each box has view edges to its k = this x (cameras - 1) nearest in other views. 0 switches them off.
    neighbours_per_view: int = 2
    # Spatial edges join boxes of one picture that overlap or stand within this distance. 0 switches them off.
    spatial_radius_m: float = 1.5
    # Off, a box's state is a plain sum of its temporal messages rather than a GRU's.
    recurrent_update: bool = True
    # Off, view and spatial messages are averaged.
    attention: bool = True
    # Off, every box counts as a real person with visible feet.
    node_head: bool = True
    # Whether to estimate each camera's bias and noise from the boxes.
    adapt_to_site: bool = True
    # After this long without a proposed state, a person gets a new id: a reviewer cannot check a stretch with no
    # cuboid in it, and a merge is one action where a hidden switch may never be found. With appearance,
    # `reassociation` then gives back the ids that it is sure of.
    max_age_s: float = 3.0

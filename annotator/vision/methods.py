"""What a researcher may choose for a run. The web process offers these, so this imports no torch."""

from argparse import ArgumentParser
from typing import Literal, get_args

# Our graph networks, or the tracker of the CAN paper.
Method = Literal["graph", "can"]
METHODS: tuple[Method, ...] = get_args(Method)

# How long-gap linking turns a track's embeddings into one.
PoolingName = Literal["mean", "max", "can"]
POOLINGS: tuple[PoolingName, ...] = get_args(PoolingName)
DEFAULT_POOLING: PoolingName = "mean"
# As a known number of people.
MOST_PEOPLE = 1000


def add_appearance_options(parser: ArgumentParser) -> None:
    parser.add_argument("--no-adapt", dest="adapt", action="store_false", help="use the appearance model as it is")
    parser.add_argument("--method", choices=METHODS, default="graph", help="our tracker, or that of the CAN paper")
    parser.add_argument("--pooling", choices=POOLINGS, default=DEFAULT_POOLING, help="for linking across long gaps")

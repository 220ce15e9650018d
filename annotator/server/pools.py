"""The kinds of process that answer requests. Python runs one thread at a time, so a slow view needs its own."""

from enum import StrEnum

# Where the processes of the other pools listen for the web processes.
LOOPBACK = "127.0.0.1"


class Pool(StrEnum):
    # Those that hold the connections. They answer only what is quick, or spends its time outside Python.
    WEB = "web"
    # The one that keeps the review queues in memory.
    REVIEW = "review"
    # The one for all else, such as scores, checks and imports.
    BACKGROUND = "background"

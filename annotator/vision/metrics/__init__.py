"""How close tracks are to the truth. docs/reference/metrics.md defines each figure."""

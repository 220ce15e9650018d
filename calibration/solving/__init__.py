"""Finding cameras from marks in their pictures (the thesis, 3.2), and measuring them against tracked people."""

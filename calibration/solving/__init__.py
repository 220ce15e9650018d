"""Finding cameras from marks in their pictures: the method of the thesis (3.2), for one camera or a whole rig."""

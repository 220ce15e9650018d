"""The project's synthetic scenes: people who walk, and the boxes that an imperfect detector would draw on them."""

from annotator.vision.simulation.detector import observe
from annotator.vision.simulation.flaws import Flaws
from annotator.vision.simulation.pedestrians import Habits, walk
from annotator.vision.simulation.scenes import SimulatedScene, random_scene

__all__ = ["Flaws", "Habits", "SimulatedScene", "observe", "random_scene", "walk"]

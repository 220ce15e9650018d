"""What some tools leave out of their files because they always do it one way."""

from dataclasses import dataclass
from pathlib import Path

from calibration.readers.files import Mark


@dataclass(frozen=True)
class Habit:
    title: str
    mark: Mark
    units: str | None = None
    # The model of four coefficients.
    lens: str | None = "opencv"
    has_distortion: bool = True


_YAML, _JSON = (".yaml", ".yml"), (".json",)
_MATRIX = r"""["':\s{]+(type_id["':=\s]+|!!)opencv-matrix"""
STORAGE = Habit(
    "OpenCV FileStorage",
    Mark((".xml", *_YAML, *_JSON), rf"(?i)\b(camera_?matrix|intrinsic_?matrix|intrinsics?|mtx|k|m)_?\d?{_MATRIX}"),
    lens=None,
)
# The first that marks a file holds for it.
_HABITS = (
    Habit(
        "AI City",
        Mark(_JSON, r'(?s)"sensors"\s*:\s*\[.*"(intrinsic|camera)Matrix"|"camera[ _]projection[ _]matrix"'),
        "m",
        has_distortion=False,
    ),
    Habit("EasyMocap", Mark(_YAML, rf"(?ms)^names:.*^[KR]_\w+{_MATRIX}")),
    STORAGE,
    Habit(
        "multicam-gt or SCOUT",
        Mark(_JSON, r'\A\s*\{(\s*"[^"]*"\s*:\s*\{)?(?=[^{]*"dist")(?=[^{]*"R")[^{]*"K"\s*:\s*\['),
        "m",
    ),
    Habit("Kalibr", Mark(_YAML, r"""(?ms)^["']?cam\d+["']?\s*:.*\bdistortion_coeffs\b""")),
    Habit("ROS camera_info", Mark(_YAML, r"(?m)^(camera_name|distortion_model|rectification_matrix)\s*:")),
    # Anipose's unit is that of the board, and it never writes `fisheye = false`.
    Habit("Pose2Sim or Caliscope", Mark((".toml",), r"(?ms)\A(?=.*^\s*matrix\s*=).*^\s*fisheye\s*=\s*false"), "m"),
    Habit("Anipose", Mark((".toml",), r"(?m)^\s*matrix\s*=")),
)


def habit_of(path: Path) -> Habit | None:
    return next((habit for habit in _HABITS if habit.mark(path)), None)

"""The keys that calibrations usually have, and how a key or a file's name tells its camera."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Role:
    """What a value is to a camera."""

    name: str
    # How many numbers it may hold. With none, it is text.
    counts: tuple[int, ...]
    # Keys, in lower case and without punctuation.
    usual: str
    # These mean other things too, so they count only with the right number of numbers.
    vague: str = "(?!)"
    # For those whose key a user may name.
    meaning: str = ""


_MATRIX, _VECTOR, _COEFFICIENTS = (
    "(mat|mtx|matrix|matrices)?",
    "(vec|vector)?s?",
    "(co(ef+|efficient)s?|params|parameters)",
)
_LENS = f"(cam(era)?)?intrinsics?(camera)?({_MATRIX}|params|parameters)"
_LENS += "|(cam(era)?|calib(ration)?|k)(mat|mtx|matrix|matrices)"
_PICTURE, _PIXELS = "(im|img|image|frame|video|picture)", "(px|pixels)?"
# The first that fits a key and its count gets it.
ROLES = (
    Role("K", (9, 4), f"({_LENS})(3x3)?|mtx|matrix|camk|k", "m|ks|intri?", "camera matrix"),
    Role(
        "P",
        (12, 16),
        f"(camera)?proj(ection)?{_MATRIX}",
        f"({_LENS})(3x4)?|matrix|worldmat|k|ps?",
        "projection matrix",
    ),
    Role(
        "dist",
        (0, 4, 5, 8, 12, 14),
        f"(lens|camera)?dist(ort|ortions?)?({_COEFFICIENTS}|{_VECTOR})",
        f"d|kc|dists|{_COEFFICIENTS}",
        "distortion",
    ),
    Role("radial", (1, 2, 3), f"radial(dist(ortion)?)?{_COEFFICIENTS}?", "k"),
    Role("tangential", (2,), f"tangential(dist(ortion)?)?{_COEFFICIENTS}?", "p"),
    Role(
        "R",
        (9, 3, 4),
        f"(cam(era)?)?(r|rot|rotation|orientation)({_MATRIX}|{_VECTOR})|rodrigues|axisangle|angleaxis",
        "(rot|rotation|orientation)?(q|qvec|quat|quaternion)s?(wxyz|xyzw)?|(rotation|orientation)(wxyz|xyzw)|om",
        "rotation",
    ),
    Role("t", (3,), f"(cam(era)?)?(translation|trans){_VECTOR}{_MATRIX}|tvec(tor)?s?", "ts?|tmat|camt", "translation"),
    Role("centre", (3,), "(?!)", "(cam(era)?)?(cent(er|re)|pos|position|location)s?|c", "camera's position"),
    Role(
        "pose",
        (12, 16),
        "(?!)",
        f"(cam(era)?)?(extrinsics?|extri|pose|rt)s?({_MATRIX}|params|parameters)|t|e|transform(ation)?|transformationmatrix",
        "rotation and translation in one",
    ),
    Role(
        "size",
        (2,),
        "(?!)",
        f"{_PICTURE}?(size|res|resolution)(wh)?|cameraresolution|{_PICTURE}(shape|dims|dimensions)",
        "picture size",
    ),
    Role("width", (1,), "(?!)", f"{_PICTURE}?(width|w){_PIXELS}|res(olution)?[wx]", "picture width"),
    Role("height", (1,), "(?!)", f"{_PICTURE}?(height|h){_PIXELS}|res(olution)?[hy]", "picture height"),
    Role("fx", (1,), "(?!)", f"f[xu]|focal(length)?[xu]{_PIXELS}", "focal length in x"),
    Role("fy", (1,), "(?!)", f"f[yv]|focal(length)?[yv]{_PIXELS}", "focal length in y"),
    Role("cx", (1,), "(?!)", f"c[xu]|ppx|u0|principal(point)?[xu]{_PIXELS}", "principal point's x"),
    Role("cy", (1,), "(?!)", f"c[yv]|ppy|v0|principal(point)?[yv]{_PIXELS}", "principal point's y"),
    Role("focal", (1, 2), "(?!)", f"fc?|focal(lengths?)?{_PIXELS}"),
    Role("principal", (2,), "(?!)", f"cc?|pp|princpt|(optical)?cent(er|re)|principal(point)?{_PIXELS}"),
    Role("skew", (1,), "(?!)", "skew"),
    *(Role(name, (1,), "(?!)", name) for name in ("k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2")),
    *(Role(name, (1,), "(?!)", name) for name in ("tx", "ty", "tz", "qw", "qx", "qy", "qz")),
    Role("name", (), "(cam(era)?|sensor)?name"),
    Role("id", (), "(cam(era)?|sensor)?id"),
    Role("model", (), "(dist(ortion)?|lens)(model|type)"),
    Role("kind", (), "(camera|projection)?(model|type)|lens"),
    Role("fisheye", (), "(is)?fisheye(model)?"),
    Role("units", (), "(length|world|translation)?units?"),
)
NAMEABLE = {role.name: role for role in ROLES if role.meaning}
# As a user's answer: the file has no such value, whatever its keys seem to say.
ABSENT = "none"

_CAMERA, _WORLD = "(?:camera|cam)", "(?:world|global)"
TO_WORLD = f"c2w|{_CAMERA}(?:2|to|in){_WORLD}|{_WORLD}(?:from|t){_CAMERA}|(?<=^[rt])(?:wc|{_WORLD}{_CAMERA})$"
TO_CAMERA = f"w2c|{_WORLD}(?:2|to){_CAMERA}|{_CAMERA}(?:from|t){_WORLD}|(?<=^[rt])(?:cw|{_CAMERA}{_WORLD})$"
_DIRECTION = re.compile(f"(?:{TO_WORLD}|{TO_CAMERA})s?")
_A_CAMERA = re.compile(
    rf"(?i)(?:{_CAMERA}|view|sensor|c)?[_ -]?\d+|(?:{_CAMERA}[_ -]?)?(?:left|right|front|back|rear|top|side)"
)
_SUBJECT = (
    r"calib(rations?|rated|s)?|(in|ex)tr(i|insics?)?|poses?|lens(es)?|dist(ortions?)?|coef+(icient)?s?|projections?"
    r"|mtx|matrix|matrices|[rt]vecs?|rotations?|translations?|meta(data)?|transform(ation)?"
)
_FILLER = r"param(eter)?s?|data|info|results?|attributes|properties|cameras|cams|sensors|views|image|optics"
_NO_NAME = re.compile(rf"(?:{_SUBJECT}|{_FILLER}|{_CAMERA}|{TO_WORLD}|{TO_CAMERA})+")
_ABOUT_CALIBRATION = re.compile(rf"(?<![a-z])(?:{_SUBJECT})(?![a-z])")
_LONGEST_KEY = 60


def plain(key: object) -> str:
    return re.sub(r"[\W_]+", "", str(key).casefold())


def role_of(key: str, count: int | None, *, strictly: bool = False) -> Role | None:
    """`count` is None for text. Unless `strictly`, a usual key has its role with any list, which is then refused."""
    if len(key := plain(key)) > _LONGEST_KEY:
        return None
    if (bare := _DIRECTION.sub("", key)) != key:
        key = "pose" if bare in ("", "matrix", "mat") else bare
    for role in ROLES:
        fits = count in role.counts if role.counts else count in (None, 1)
        if fits and re.fullmatch(f"{role.usual}|{role.vague}", key):
            return role
    if strictly or count in (None, 0, 1):
        return None
    return next((role for role in ROLES if role.counts and re.fullmatch(role.usual, key)), None)


def with_camera(key: str, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """The ways to read `K_cam0`, `left_K` or `M1` as a key and a camera."""
    for cut in range(1, len(key) if len(key) <= _LONGEST_KEY else 0):
        first, second = key[:cut].rstrip("_ .-"), key[cut:].lstrip("_ .-")
        for rest, camera in ((first, second), (second, first)):
            if rest and is_camera(camera, names):
                yield rest, camera


def is_camera(key: str, names: Collection[str]) -> bool:
    return key in names or bool(_A_CAMERA.fullmatch(key[:_LONGEST_KEY]))


def names_nothing(key: str) -> bool:
    """Whether it only groups values, as `intrinsics` and `camera_data` do."""
    return len(key) <= _LONGEST_KEY and bool(_NO_NAME.fullmatch(plain(key)))


def is_about_calibration(name: str) -> bool:
    return bool(_ABOUT_CALIBRATION.search(name.casefold()))


def same_camera(name: str) -> str:
    """Equal for `cam01`, `Camera_1` and `1`."""
    return re.sub(rf"^{_CAMERA}(?=.)|(?<!\d)0+(?=\d)", "", plain(name))


def parted(name: str, *, one_array: bool = False) -> tuple[str, str]:
    """A file's or folder's name as its camera and the rest: `cam0_intrinsics` is `cam0` and `intrinsics`."""
    pieces = re.findall(r"[^_ .-]+[_ .-]*", name)
    is_rest = [
        names_nothing(piece) or (one_array and bool(re.fullmatch("(?i)([kdrtp]|rt)s?", plain(piece))))
        for piece in pieces
    ]
    for index, piece in enumerate(pieces[:-1]):
        if re.fullmatch(_CAMERA, plain(piece)) and not is_rest[index + 1]:
            is_rest[index] = False
    camera, rest = ("".join(p for p, own in zip(pieces, is_rest, strict=True) if own == kind) for kind in (False, True))
    return camera.strip("_ .-"), rest.strip("_ .-")


def place_of(path: Path) -> tuple[str, ...]:
    """What a path says of a camera. `cam0/calib/intrinsics.json` and `extrinsics/cam0.json` say the same."""
    path = path.absolute()
    names = [*(parted(part)[0] for part in path.parent.parts), parted(path.stem, one_array=path.suffix == ".npy")[0]]
    return tuple(filter(None, names))

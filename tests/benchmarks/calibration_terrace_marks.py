"""Marks for EPFL Terrace 1, model-placed by looking at enlarged pictures, without its calibration or its labels.

The coordinates are as they were read: lines from single pictures 1225 wide, people from sheets of two by two views.
"""

from calibration.solving.marks import Line, Marks, Point

NAMES = ["C1", "C2", "C3", "C4"]
# Not measured. The score is taken after aligning the scale.
FIRST_WALKERS_HEIGHT_M = 1.8
# A frame, then the feet's and the head's x and y in each view.
_PEOPLE = [
    (135, (56, 323, 47, 50), (974, 332, 982, 42), (346, 669, 345, 519), (1086, 706, 1090, 519)),
    (175, (298, 340, 312, 54), (1043, 255, 1059, 40), (243, 696, 233, 526), (912, 704, 909, 520)),
    (225, (534, 332, 556, 66), (1043, 203, 1047, 37), (141, 738, 129, 533), (731, 711, 732, 521)),
    (275, (541, 263, 549, 58), (916, 183, 916, 30), (230, 792, 228, 527), None),
    (525, (323, 261, 331, 49), (850, 227, 848, 34), (382, 727, 380, 522), (882, 769, 880, 518)),
    (525, (391, 388, 407, 88), (1126, 243, 1131, 58), (164, 700, 158, 541), None),
    (600, (177, 353, 189, 50), (1060, 286, 1073, 41), (276, 680, 262, 522), (973, 697, 969, 518)),
    (600, (515, 272, 525, 76), (928, 191, 922, 44), (236, 775, 236, 548), (686, 757, 675, 541)),
]
_LINES = {
    "C1": [
        ("along", (640, 974), (795, 826), (960, 660), (1157, 452)),
        ("along", (882, 974), (1010, 798), (1120, 645), (1220, 494)),
        ("along", (390, 974), (553, 851), (718, 727), (880, 601)),
        ("along", (4, 455), (210, 402), (385, 360), (550, 323)),
        ("across", (4, 763), (165, 827), (296, 879), (446, 935)),
        ("across", (4, 598), (385, 711), (643, 785), (958, 871), (1138, 916)),
        ("across", (4, 491), (370, 577), (665, 651), (914, 709), (1220, 776)),
        ("upright", (198, 4), (204, 200), (210, 395)),
        ("upright", (381, 4), (383, 180), (384, 352)),
    ],
    "C2": [
        ("along", (4, 511), (165, 624), (387, 775), (615, 925)),
        ("along", (4, 432), (352, 630), (630, 785), (904, 931)),
        ("along", (180, 405), (545, 636), (872, 788), (1220, 945)),
        ("across", (520, 974), (752, 852), (971, 733), (1200, 607)),
        ("across", (4, 919), (238, 832), (519, 725), (824, 604)),
        ("upright", (1077, 204), (1065, 375)),
        ("upright", (679, 160), (678, 293)),
    ],
    "C3": [
        ("along", (88, 330), (175, 570), (283, 852), (330, 972)),
        ("along", (150, 322), (340, 632), (520, 906), (563, 972)),
        ("along", (215, 320), (440, 580), (617, 775), (797, 968)),
        ("along", (500, 515), (710, 690), (862, 821), (968, 912)),
        ("across", (230, 974), (520, 906), (862, 821), (1205, 732)),
        ("across", (22, 908), (283, 852), (617, 775), (915, 715), (1205, 647)),
        ("upright", (1019, 4), (1012, 318)),
        ("upright", (1198, 4), (1181, 362)),
    ],
    "C4": [
        ("along", (22, 920), (250, 777), (600, 556), (970, 320)),
        ("along", (185, 974), (392, 821), (700, 590), (1033, 327)),
        ("along", (438, 974), (553, 865), (830, 598), (1098, 331)),
        ("along", (688, 974), (805, 824), (1000, 560), (1164, 337)),
        ("along", (932, 974), (1027, 783), (1120, 590), (1208, 398)),
        ("across", (22, 706), (250, 777), (553, 865), (732, 912), (938, 962)),
        ("across", (22, 820), (125, 856), (275, 906), (450, 962)),
        ("upright", (44, 212), (60, 400)),
        ("upright", (245, 185), (254, 346)),
    ],
}


def _pixel(x, y, shown_width):
    return tuple(round(value * 360 / shown_width - 0.5, 2) for value in (x, y))


def marks():
    points = []
    for _, *views in _PEOPLE:
        feet, heads = {}, {}
        for index, (name, seen) in enumerate(zip(NAMES, views, strict=True)):
            if seen:
                left, top = 612.5 * (index % 2), 490 * (index // 2)
                feet[name], heads[name] = (_pixel(x - left, y - top, 612.5) for x, y in (seen[:2], seen[2:]))
        points.append(Point(len(points) + 1, "person", feet, heads, height=None if points else FIRST_WALKERS_HEIGHT_M))
    drawn = [(name, *line) for name, lines in _LINES.items() for line in lines]
    lines = [
        Line(len(points) + index, name, direction, [_pixel(*each, 1225) for each in pixels])
        for index, (name, direction, *pixels) in enumerate(drawn, start=1)
    ]
    return Marks(points, lines)

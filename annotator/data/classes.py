"""What is assumed of a class where no project says otherwise."""

PERSON = "person"
# What data sets call people. Where there is a project, its classes decide: see `accounts.labelling`.
PERSON_CLASSES = (PERSON, "people", "pedestrian", "human", "adult", "child", "man", "woman", "player", "referee")
# Length, width and height in metres, for labels that give no size.
PERSON_SIZE = (0.5, 0.5, 1.75)


def names_a_person(class_name: str) -> bool:
    return class_name.casefold() in PERSON_CLASSES

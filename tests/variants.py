"""Parameters of which `make test` tries the first, and `make test-thorough` the others."""

import pytest


def first_of(values):
    first, *others = values
    return [first, *(pytest.param(each, marks=pytest.mark.thorough) for each in others)]

"""How the API words a refusal."""

from pathlib import Path

import pytest

from annotator.server.rest import handle_exception
from calibration.errors import InputError


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (InputError("it is cut off", Path("plan.png")), "plan.png: it is cut off"),
        (InputError("x is no number", Path("my labels.csv"), 3), "my labels.csv, line 3: x is no number"),
        (InputError("it is empty", Path("frames")), "frames: it is empty"),
        (InputError("cam3 cannot be heard"), "cam3 cannot be heard"),
        (InputError("walk has no frame 99"), "walk has no frame 99"),
        (InputError("it has no frame 99"), "It has no frame 99"),
        (InputError("the file plan.png is cut off"), "The file plan.png is cut off"),
    ],
)
def test_a_name_keeps_its_case_at_the_start_of_a_message(error, told):
    assert handle_exception(error, {}).data == {"detail": told}


def test_a_bad_field_is_told_in_a_sentence(sequence, member):
    admin = member()
    told = admin.post("offsets/", {"offsets": {"cam3": 1e12}}).json()["detail"]
    assert told.startswith("The value for cam3 in offsets must be at most ")
    classes = [{"name": "pram", "size": {"length": 1, "width": 1, "height": "tall"}, "attributes": []}]
    answer = admin.http.put(f"/api/projects/{sequence.project_id}/labelling/", {"classes": classes}, format="json")
    assert answer.json()["detail"] == "The value for height in size in item 1 in classes must be a number."

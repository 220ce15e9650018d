"""MOTChallenge's `det.txt`: one camera's boxes, with no header. Its frames and its pixels count from 1."""

from array import array
from pathlib import Path

from annotator.data.tables import Detections
from annotator.formats.csv_rows import CsvRows
from annotator.formats.detections_csv import BOX_COLUMNS, box_in, from_rows
from annotator.formats.target import Target
from calibration.readers.files import Mark

_MINUS = "[-\N{MINUS SIGN}]"
recognises = Mark((".txt", ".csv", ".tsv"), rf'(?m)^\s*"?\d[\d.eE+]*"?[ ,;\t|]+"?{_MINUS}1([.,]0+)?(e\+0+)?"?[ ,;\t|]')
_MOST_COLUMNS = 10


def read(path: Path, target: Target) -> Detections:
    camera, values = target.camera_of(path), array("d")
    recording, existing = target.playback.recordings[camera], target.pictures
    numbers = target.playback.picture_numbers(camera).tolist()
    for row in CsvRows(path, ("frame", "id", *BOX_COLUMNS, "score"), header=False):
        if len(row) > _MOST_COLUMNS + 1:
            raise row.error(f"{len(row)} values, but MOT has at most {_MOST_COLUMNS}; is a comma a decimal mark?")
        if not (count := row.whole_number("frame")):
            raise row.error("there is a frame 0, but MOT's frames count from 1")
        if numbers[:1] == [1]:
            # Pictures that count from 1, as MOT's own do, keep their numbers across any gaps.
            number = count
        elif numbers and (recording or target.stride == 1):
            number = numbers[count - 1] if count <= len(numbers) else -1
        else:
            number = count - 1
        if existing and number not in existing[camera]:
            raise row.error(f"camera {target.names[camera]} has no frame {count}, counting from 1")
        left, top, width, height = box_in(row)
        values.extend((number, camera, left - 1, top - 1, width, height, row.number("score")))
    return from_rows(values)

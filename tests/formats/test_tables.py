import csv

import numpy as np
import pytest

from annotator.formats import detections_csv, tracks_csv
from calibration.errors import InputError

CLEAN = "frame,id,x,y\n5,7,1.5,-2.25\n10,7,3,4\n"


def read(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return tracks_csv.read(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Labels of day 2,,,\n\n" + CLEAN + ",,,\n\n",
        ' Frame , ID , X , Y \n"5", "7", "1.5", "-2.25"\n 10 , 7 , 3 , 4 \n',
        "note,y,x,id,frame,\nleft,-2.25,1.5,7,5,\n,4,3,7,10,\n",
        CLEAN.replace("frame,id,x,y", "Frame No,track_id,x (m),world_y"),
        "frame_id,frame,track_id,id,x,y\n1,5,2,7,1.5,-2.25\n2,10,2,7,3,4\n",
        "# frame,id,x,y\n5.0e+00,7.0,1.5,\N{MINUS SIGN}2.25\n10,7,+3,4\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    tracks = read(tmp_path, text).tracks
    assert (tracks.frame.tolist(), tracks.id.tolist()) == ([5, 10], [7, 7])
    assert tracks.cuboids.position.tolist() == [[1.5, -2.25, 0], [3, 4, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "15,7,NaN,0\n", "line 4: x is NaN, which is not a finite number"),
        (CLEAN + "15,7,0,-inf\n", "line 4: y is -inf"),
        (CLEAN + "15,7,0.", "line 4: 3 values where the header has 4; is the file cut off"),
        (CLEAN + "15,7,0,", "line 4: y is empty; is the file cut off"),
        (CLEAN + "15,7,1,5,2,5\n", "line 4: 6 values where the header has 4"),
        (CLEAN + "15,7,1 m,0\n", "line 4: x is '1 m', which is not a plain number"),
        (CLEAN + "10,7,0,0\n", "line 4: id 7 is already in frame 10, on line 3"),
        (CLEAN + "10.5,7,0,0\n", "line 4: frame is 10.5, but must be a whole number"),
        (CLEAN + "# later\n#N/A,7,0,0\n", "line 5: frame is '#N/A'"),
        (CLEAN + "15,-1,0,0\n", "line 4: id is -1"),
        ("frame;id;x;y\n1.000;7;1,5;2\n", "line 2: frame is 1.000: that could mark decimals or thousands"),
        ("frame;id;x;y\n1;7;1,5;2.500\n", "line 2: y is 2.500, but earlier numbers mark decimals with ','"),
        ('frame,id,x,y\n1,7,"1,500",2\n', "line 2: x is 1,500: the comma could mark decimals or thousands"),
        ("frame,id,x\n5,7,1\n", "line 1: the header lacks y"),
        ("frame,id,x,y,x\n", "line 1: the header has x twice"),
        ("frame,id,x,y,Yaw (deg)\n", "line 1: unknown column 'yaw \\(deg\\)'; if it is yaw"),
        ("frame,id,x,y,yaw\n5,7,0,0,90\n", "line 2: yaw is 90, but it is in radians"),
        ("frame,id,x,y,height\n5,7,0,0,175\n", "line 2: height is 175, but sizes are in metres"),
        ("frame,id,x,y,class\n5,7,0,0,=1+1\n", "line 2: class '=1\\+1'"),
        ("", "line 1: the header lacks frame, id, x, y"),
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8 text"),
    ],
)
def test_a_bad_table_is_refused_with_its_file_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=r"t\.csv, " + message):
        read(tmp_path, text)


def test_every_column_of_a_track_survives_a_round_trip(tmp_path):
    text = (
        "frame,id,x,y,z,length,width,height,yaw,class,score\n3,0,178350.123456,211106.5,0.2,0.4,0.6,1.9,-3.0,pram,0.5\n"
    )
    labels = read(tmp_path, text)
    tracks_csv.write_tracks(tmp_path / "again.csv", labels.tracks)
    assert (tmp_path / "again.csv").read_text() == text


def boxes(tmp_path, rows):
    (tmp_path / "d.csv").write_text("frame,camera,left,top,width,height,score\n" + rows)
    return detections_csv.read(tmp_path / "d.csv", ["A", "B"], [{0, 1}, {0}])


def test_boxes_without_scores_count_as_certain(tmp_path):
    found = boxes(tmp_path, "0,b,1,2,3,4,\n1,A,5,6,7,8,\n")
    np.testing.assert_equal(
        vars(found),
        {
            "frame": [0, 1],
            "camera": [1, 0],
            "box": [[1, 2, 3, 4], [5, 6, 7, 8]],
            "score": [1, 1],
            "class_name": ["person"] * 2,
        },
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0,C,1,2,3,4,1", "unknown camera 'C'; the cameras are A, B"),
        ("1,B,1,2,3,4,1", "camera B has no frame 1"),
        ("0,A,1,2,-3,4,1", "the box has a negative width"),
        ("0,A,1,2,3,4,", "score is empty"),
    ],
)
def test_a_bad_box_is_refused_with_its_file_line_and_cause(tmp_path, row, message):
    with pytest.raises(InputError, match=r"d\.csv, line 3: " + message):
        boxes(tmp_path, f"0,A,1,2,3,4,0.5\n{row}\n")


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("-left", "'-left"), ("@door", "'@door"), ("a, b", "a, b"), ("Tür", "Tür")]
)
def test_a_cameras_name_stays_text_in_a_spreadsheet_and_is_read_back(tmp_path, name, cell):
    path, names = tmp_path / "d.csv", [name, f"'{name}"]
    detections_csv.write(path, detections_csv.from_rows([0, 0, 1, 2, 3, 4, 1, 0, 1, 1, 2, 3, 4, 1]), names)
    assert next(csv.DictReader(path.read_text("utf-8").splitlines()))["camera"] == cell
    assert detections_csv.read(path, names).camera.tolist() == [0, 1]

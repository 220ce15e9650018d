import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from calibration.errors import InputError
from tests.apps.releases.staging import halves
from tests.editing import command
from tests.scenes import walkers


def result(number=lambda frame, number: number, shift=0.0, more=""):
    truth = walkers(16)
    rows = zip(truth.frame.tolist(), truth.id.tolist(), truth.cuboids.position.tolist(), strict=True)
    lines = [f"{frame},{number(frame, each)},{x + shift},{y}\n" for frame, each, (x, y, _) in rows]
    return "".join(["frame,id,x,y\n", *lines, more]).encode()


def upload(who, release, files, split="test"):
    form = {"split": split, "files": [SimpleUploadedFile(name, content) for name, content in files.items()]}
    return who.http.post(f"/api/releases/{release.pk}/entries/", form, format="multipart")


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_results_are_scored_on_the_frozen_split_and_ranked(labelled, curator, member):
    release, researcher = curator.freeze(splits=halves(labelled, withheld=True)), member("researcher")
    curator.do("delete", identity=curator.refresh()[1])
    switching = result(lambda frame, number: number + 10 * (frame >= 12 and number == 1), more="9,50,3.5,3.5\n")
    theirs = upload(researcher, release, {"switching.csv": switching}).json()
    ours = upload(curator, release, {"near.csv": result(shift=0.25, more="9,50,12,0\n")}).json()
    board = [(each["name"], each["metrics"]) for each in curator.read(release, "entries/")]
    assert [name for name, _ in board] == ["near", "switching"]
    (_, near), (_, switched) = board
    # TrackEval gives a HOTA of 0.8947 for a track that is 0.25 m off throughout.
    assert [near[key] for key in ("MOTA", "HOTA", "mean_error_m", "ignored")] == pytest.approx(
        [100, 89.47, 0.25, 25], 1e-4
    )
    assert (switched["switches"], switched["false"]) == (1, 1)
    assert (switched["MOTA"], switched["IDF1"]) == pytest.approx((100 * 22 / 24, 100 * 40 / 49))
    url = f"/api/releases/{release.pk}/entries/"
    assert researcher.http.delete(f"{url}{ours['id']}/").status_code == 403
    assert curator.http.delete(f"{url}{theirs['id']}/").status_code == 204


def test_several_sequences_take_a_file_each_and_keep_their_ids_apart(labelled, curator, scene_folder, tmp_path):
    other = create_sequence(labelled.project, "Hall 2", read_scene(scene_folder))
    command("import_labels", "Hall 2", scene_folder / "truth.csv")
    release = curator.freeze(sequences=[labelled.pk, other.pk])
    files = {"walk.csv": result(), "hall_2.csv": result(lambda frame, number: 4 - number)}
    exported = curator.export(release, format="csv")[0]
    for given in (files, {"both.zip": zipped(files | {"notes.txt": "ours"})}, {"export.zip": exported}):
        metrics = upload(curator, release, given, "all").json()["metrics"]
        assert (metrics["IDF1"], metrics["labels"]) == (100, 96)
    assert "No file is named after Hall 2" in upload(curator, release, {"walk.csv": result()}, "all").json()["detail"]
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert json.loads(command("score_release", "v1", *tmp_path.iterdir(), "--split", "all"))["HOTA"] == 100


def test_a_bad_result_is_refused_by_its_own_name_and_adds_no_entry(labelled, curator):
    curator.do("mark_done", first=0, last=7, done=False)
    release = curator.freeze(splits=halves(labelled), include_undone=True)
    for files, split, cause in [
        ({"a.csv": b"frame,id,x,y\n8,1,0,0\n8,1,1,1\n"}, "test", "a.csv, line 3: id 1 is already in frame 8"),
        ({"a.csv": b"frame,id,x,y\n1,1,0,0\n"}, "test", "none is among those of test, from 8 to 15"),
        ({"a.csv": b"frame,id,x,y\n8,1,250,100\n"}, "test", "are they in metres?"),
        ({"a.csv": b"frame,id,x,y\n"}, "test", "a header but no tracks"),
        ({"a.zip": result()}, "test", "a.zip: the zip is cut off"),
        ({"a.zip": zipped({"a.txt": "1,1,10,10,20,40,1,-1,-1,-1"})}, "test", "holds no csv with the columns"),
        ({"a.csv": result()}, "val", "no split named val"),
        ({"a.csv": result()}, "train", "no frame of train was marked done"),
    ]:
        response = upload(curator, release, files, split)
        assert response.status_code == 400
        assert cause.lower() in response.json()["detail"].lower()
    assert not release.entries.exists()


def with_classes(of_people, more=""):
    header, *rows = result().decode().splitlines()
    return "".join([f"{header},class\n", *(f"{row},{of_people}\n" for row in rows), more]).encode()


def test_a_result_is_scored_on_one_class_and_says_which(sequence, curator, tmp_path):
    suitcase = "".join(f"{frame},9,3,3,suitcase\n" for frame in range(16))
    (tmp_path / "truth.csv").write_bytes(with_classes("pedestrian", suitcase))
    command("import_labels", "walk", tmp_path / "truth.csv", "--classes", "add")
    curator.do("mark_done", first=0, last=15, done=True)
    release = curator.freeze()
    people = upload(curator, release, {"people.csv": result()}, "all").json()["metrics"]
    assert (people["MOTA"], people["labels"]) == (100, 48)
    assert {each["name"]: each["scored"] for each in people["classes"]} == {
        "pedestrian": True,
        "person": True,
        "suitcase": False,
    }
    assert [(each["scored_class"], each["MOTA"]) for each in people["by_class"]] == [("person", 100), ("suitcase", 0)]
    wrong = with_classes("suitcase", suitcase.replace("suitcase", "person"))
    assert upload(curator, release, {"wrong.csv": wrong}, "all").json()["metrics"]["HOTA"] == 0

    arguments = ("score_release", "v1", tmp_path / "truth.csv", "--split", "all", "--class")
    luggage = json.loads(command(*arguments, "Suitcase"))
    assert (luggage["scored_class"], luggage["MOTA"], luggage["labels"]) == ("suitcase", 100, 16)
    assert curator.read(release)["scorable_classes"] == ["person", "suitcase"]
    with pytest.raises(InputError, match=r"no class car; .* person, suitcase"):
        command(*arguments, "car")
    (tmp_path / "truth.csv").write_bytes(with_classes("person", suitcase.replace("suitcase", "bag")))
    with pytest.raises(InputError, match=r"the release has no class bag \(16 cuboids\); give --classes leave-out"):
        command(*arguments, "suitcase")
    assert json.loads(command(*arguments, "suitcase", "--classes", "bag=suitcase"))["MOTA"] == 100


def test_sizes_and_yaw_are_scored_where_the_release_and_the_result_give_them(sequence, curator, tmp_path):
    def standing(columns, cells):
        return f"frame,id,x,y{columns}\n0,1,0,0{cells}\n1,1,0,0{cells}\n".encode()

    (tmp_path / "truth.csv").write_bytes(standing(whole := ",length,width,height,yaw", ",4,2,1.5,1"))
    command("import_labels", "walk", tmp_path / "truth.csv", "--complete")
    release = curator.freeze()
    for given, expected in [(standing(whole, ",5,2,1.5,1"), [0.8, 25, 0]), (standing("", ""), [None] * 3)]:
        metrics = upload(curator, release, {"a.csv": given}, "all").json()["metrics"]
        assert [metrics[key] for key in ("iou_3d", "length_error_percent", "yaw_error_deg")] == expected


def test_a_result_that_stops_early_shows_its_coverage_and_an_entry_without_one_is_still_listed(labelled, curator):
    release = curator.freeze()
    header, *rows = result().splitlines(keepends=True)
    early = b"".join([header, *(row for row in rows if int(row.split(b",")[0]) < 4)])
    metrics = upload(curator, release, {"early.csv": early}, "all").json()["metrics"]
    assert (metrics["MOTA"], metrics.get("coverage")) == (25, 25)
    added = ("scored_class", "classes", "coverage", "proposed_cuboids", "by_class", "matched", "iou_3d")
    release.entries.update(metrics={key: value for key, value in metrics.items() if key not in added})
    assert [curator.read(release, "entries/")[0]["metrics"][key] for key in added] == [
        None,
        [],
        None,
        None,
        [],
        None,
        None,
    ]


def test_a_result_may_be_laid_out_like_the_releases_own_export_whatever_its_sequences_are_named(
    sequence, curator, scene_folder, tmp_path
):
    names, ids, own = ["大厅", "sequence1", "入口", "Hall-1", "hall 1"], [], {}
    for index, name in enumerate(names):
        ids.append(create_sequence(sequence.project, name, read_scene(scene_folder)).pk)
        # Each has its person somewhere else, so that a file which is paired wrongly scores nothing.
        own[name] = f"frame,id,x,y\n0,1,{1.5 * index - 3},0\n".encode()
        (tmp_path / "truth.csv").write_bytes(own[name])
        (tmp_path / "frames.txt").write_text("0\n")
        command("import_labels", name, tmp_path / "truth.csv")
    release = curator.freeze(sequences=ids)
    exported = curator.export(release, format="csv")[0]
    for given in (
        {"export.zip": exported},
        {f"{name}.csv": content for name, content in own.items()},
        {"folders.zip": zipped({f"{name}/tracks.csv": content for name, content in own.items()})},
    ):
        response = upload(curator, release, given, "all")
        assert response.status_code == 201, response.content
        assert response.json()["metrics"]["MOTA"] == 100
    zipfile.ZipFile(io.BytesIO(exported)).extractall(tmp_path / "unpacked")
    assert json.loads(command("score_release", "v1", tmp_path / "unpacked", "--split", "all"))["MOTA"] == 100

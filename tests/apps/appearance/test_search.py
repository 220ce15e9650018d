import uuid

import pytest

from tests.editing import command, cuboid

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def ann(labelled, member):
    """An annotator, in a project whose model knows the three walkers."""
    command("train_reid", "walk", "--steps", 12, "--wait")
    return member("annotator")


def search(user, number, **query):
    ids = user.refresh()
    found, numbers = user.get(f"tracks/{ids[number]}/lookalikes/", **query), {uuid: each for each, uuid in ids.items()}
    return found, [(numbers[match["identity"]], match["conflict"]) for match in found["matches"]]


def test_the_other_half_of_a_split_track_comes_first_until_it_is_merged(ann):
    ids = ann.refresh()
    for number in (1, 2, 3):
        ann.do("split", identity=ids[number], frame=8, new_identity=str(uuid.uuid4()))
        ann.do("delete", identity=ids[number], first=4, last=7)
    for aggregator in ("max", "mean", "median"):
        found, ranked = search(ann, 2, aggregator=aggregator)
        assert ranked[0] == (5, None)
    assert search(ann, 2)[0]["matches"][0]["similarity"] > 0.7
    assert dict(ranked) == {5: None, 4: None, 6: None, 1: "two_places", 3: "two_places"}
    assert [conflict for _, conflict in ranked[:3]] == [None] * 3
    crops = found["matches"][0]["crops"]
    assert {crop["camera"] for crop in crops} == {0, 1, 2, 3}
    assert all(crop["frame"] >= 8 and abs(crop["y"]) < 0.2 for crop in crops)
    assert ann.http.get(f"{ann.url}crops/{crops[0]['camera']}/{crops[0]['frame']}/", crops[0]).status_code == 200

    ann.do("merge", identity=ids[2], other=found["matches"][0]["identity"])
    found, ranked = search(ann, 2)
    assert ({conflict for _, conflict in ranked}, found["not_compared"]) == ({"two_places"}, 0)


def test_a_new_track_is_embedded_on_request_and_the_rest_is_not_again(ann, finish):
    ids = ann.refresh()
    ann.do("delete", identity=ids[2], first=2, last=15)
    far = str(uuid.uuid4())
    ann.do("create", identity=far, frame=2, cuboid=cuboid(-2.5, 0))
    found, ranked = search(ann, 4)
    assert (found["crops"], ranked, found["not_compared"]) == ([], [], 1)
    first, again = (ann.post("embeddings/", {}) for _ in range(2))
    assert first.json()["id"] == again.json()["id"]
    assert finish(first).message.startswith("Compared 4 new crops")
    found, ranked = search(ann, 4)
    assert (len(found["crops"]), found["not_compared"], dict(ranked)[2]) == (4, 0, "too_far")


def test_the_map_is_coloured_by_who_people_are_now(ann, member, finish):
    assert ann.get("embedding-map/")["points"] == []
    finish(member("researcher").post("embedding-map/", {}))
    ids = ann.refresh()
    ann.do("renumber", identity=ids[1], number=9)
    ann.do("delete", identity=ids[2])
    points = ann.get("embedding-map/")["points"]
    assert {(point["number"], round(point["crop"]["y"], 1)) for point in points} == {(9, -1.5), (3, 1.5)}
    assert all(0 <= point[axis] <= 1 for point in points for axis in "uv")


def test_without_a_model_the_search_says_so(labelled, member):
    ann = member("annotator")
    assert search(ann, 1)[0] == {"model": None, "crops": [], "matches": [], "not_compared": 0}
    assert "Propose with appearance, or train one" in ann.post("embeddings/", {}).json()["detail"]

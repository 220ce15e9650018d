from tests.apps.releases.staging import files_of, finished, halves
from tests.editing import command


def test_a_suitcase_beside_a_walker_is_counted_as_a_position_but_not_as_a_person(labelled, curator):
    curator.draw({0: -2, 15: 1.75}, y=0.4)
    labelled.identities.filter(number=4).update(label="suitcase")
    counts = curator.plan("release-counts/", splits=halves(labelled)).json()
    assert [(part["people"], part["cuboids"]) for part in counts["parts"]] == [(3, 32), (3, 32)]
    assert (counts["shared_count"], set(curator.get("work-overview/")["people"])) == (3, {3})

    release = curator.freeze()
    statistics = curator.read(release, "statistics/")
    assert [statistics[name] for name in ("people", "mean_people", "most_people", "cuboids")] == [3, 3, 3, 64]
    files = files_of(curator.export(release, format="csv")[0])
    assert b"3 people and 1 other object at 64 positions" in files["README.md"]
    assert b",suitcase" in files["all/tracks.csv"]
    assert "64 cuboids of 3 people and 1 other object" in command("list_releases")

    curator.do("mark_done", first=8, last=15, done=False)
    message = finished(curator.post("exports/", {"format": "mot"})).message
    assert "32 cuboids of 3 people and 1 other object in 8 frames" in message


def test_the_card_and_the_statistics_say_which_frames_are_not_done(labelled, curator):
    curator.do("mark_done", first=10, last=15, done=False)
    release = curator.freeze(include_undone=True)
    files = files_of(curator.export(release, format="csv")[0])
    assert b"6 of 16 frames were not marked done" in files["README.md"]
    assert [line[-1:] for line in files["statistics/people-per-frame.csv"].split()[1:]] == [b"1"] * 10 + [b"0"] * 6
    assert files["statistics/people-per-frame-1.svg"].count(b"fill-opacity") == 6
    assert curator.read(release, "statistics/")["done_frames"] == 10
    assert "(6 not done)" in command("list_releases")

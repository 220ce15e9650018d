import re

import pytest

from tests.apps.releases.staging import finished


def content(response):
    return b"".join(response.streaming_content)


def listed(curator):
    return curator.http.get("/api/jobs/").json()


@pytest.mark.parametrize("named", [True, False])
def test_no_job_gives_out_a_file_of_a_release_in_the_trash(labelled, curator, named):
    if named:
        release = curator.freeze()
        jobs = [finished(curator.start(release, format="csv")), finished(curator.start(release, "videos/", part=0))]
    else:
        jobs = [finished(curator.post("exports/", {"format": "csv"}))]
        release = labelled.releases.get()
    addresses = [f"/api/jobs/{job.pk}/download/" for job in jobs]
    addresses += [f"/api/releases/{release.pk}/exports/{each.pk}/files/0/" for each in release.exports.all()]

    def answers():
        return {curator.http.head(address).status_code for address in addresses}

    assert answers() == {200}
    deletion = curator.http.post(f"/api/releases/{release.pk}/deletion/").json()
    assert answers() == {404}
    assert not any(job["download"] for job in listed(curator) + curator.get("jobs/"))
    curator.http.post(f"/api/trash/{deletion['id']}/restoration/")
    assert answers() == {200}


@pytest.mark.parametrize("kind", ["sequence", "project"])
def test_no_file_is_given_out_of_a_sequence_or_a_project_in_the_trash(labelled, member, kind):
    admin = member()
    job, release = finished(admin.post("exports/", {"format": "csv"})), labelled.releases.get()
    admin.http.post(f"/api/{kind}s/{labelled.pk if kind == 'sequence' else labelled.project_id}/deletion/")
    for address in (f"jobs/{job.pk}/download", f"releases/{release.pk}/exports/{release.exports.get().pk}/files/0"):
        assert admin.http.get(f"/api/{address}/").status_code == 404


def test_the_list_of_jobs_says_what_each_export_is_of(labelled, curator):
    finished(curator.start(curator.freeze("Hall 1.0"), format="mot", pictures=True))
    finished(curator.post("exports/", {"format": "csv"}))
    quick, named, freezing = (job.get("subject", "") for job in listed(curator))
    assert freezing == "Hall 1.0"
    assert re.fullmatch("Hall 1.0: MOT.*, with pictures", named)
    assert re.fullmatch("walk, export 1: .*CSV.*", quick)


def test_a_video_is_sought_and_a_download_resumed_by_a_range_of_bytes(labelled, curator):
    release = curator.freeze()
    job = finished(curator.start(release, "videos/", part=0))
    for address in (f"releases/{release.pk}/exports/{release.exports.get().pk}/files/0", f"jobs/{job.pk}/download"):

        def get(address=address, **headers):
            return curator.http.get(f"/api/{address}/", headers=headers)

        whole = content(first := get())
        size = len(whole)
        for asked, start, stop in [("10-19", 10, 20), ("0-0", 0, 1), ("99-", 99, size), ("-7", size - 7, size)]:
            part = get(range=f"bytes={asked}")
            assert (part.status_code, content(part)) == (206, whole[start:stop])
            assert part["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
            assert (part["Content-Length"], part["Content-Type"]) == (str(stop - start), "video/mp4")
        assert content(get(range=f"bytes=5-{size + 9}", if_range=first["ETag"])) == whole[5:]
        assert get(range=f"bytes={size}-").status_code == 416
        for headers in ({"range": "bytes=5-", "if_range": '"another"'}, {"range": "bytes=9-2"}, {"range": "nonsense"}):
            assert content(get(**headers)) == whole

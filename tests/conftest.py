import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from tests.browser.server import Server
from tests.editing import Editor
from tests.scenes import write_backbone, write_scene
from tests.services import required_program, running_postgres, running_redis

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
Server.forks = True
# A test has the marker if it has one of these fixtures, or if its file imports one of these names.
MARKED_BY = {
    "processes": {"installation", "postgres", "Installation", "subprocess"},
    "networks": {"one_thread", "tiny_backbone", "torch"},
    "real_data": {"shared"},
}


def pytest_collection_finish():
    """Otherwise the collector walks again and again through all that has been imported."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Of the parallel processes, one takes all the browser tests, which share a server, and each takes whole files."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if item.path.parent.name == "browser" else item.path.stem))
        uses = {*item.fixturenames, *vars(item.module)}
        for marker in (marker for marker, signs in MARKED_BY.items() if signs & uses):
            item.add_marker(marker)
    yield
    # The long files are handed out first, so that the processes end together.
    first = ("processes", "networks", "generated")
    ranks = {}
    for item in items:
        rank = [item.path.parent.name != "browser", *(not item.get_closest_marker(name) for name in first)]
        ranks[item.path] = min(rank, ranks.get(item.path, rank))
    items.sort(key=lambda item: (ranks[item.path], item.path))


@pytest.fixture(autouse=True)
def no_heartbeat_in_a_transaction(request, monkeypatch):
    """A test that is one transaction holds the lock, for which a slow job's heartbeat would wait a minute."""
    marker = request.node.get_closest_marker("django_db")
    if not ("transactional_db" in request.fixturenames or (marker and marker.kwargs.get("transaction"))):
        monkeypatch.setattr("annotator.apps.jobs.runner.HEARTBEAT_S", 600)


@pytest.fixture(autouse=True)
def sent_at_once(monkeypatch):
    """A job's message is sent before `start` returns."""
    monkeypatch.setattr("annotator.apps.jobs.services.sender.submit", lambda send, job: send(job))


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and files, which are not ours to ship."""
    folder = Path(os.environ.get("ANNOTATOR_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "cases").is_dir():
        pytest.skip(f"no real data in {folder}; set ANNOTATOR_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def scene_folder(tmp_path_factory):
    """Shared by all tests: copy it before changing it."""
    folder = tmp_path_factory.mktemp("scene")
    write_scene(folder)
    return folder


@pytest.fixture(scope="session")
def shared_scene(scene_folder):
    """Reading a scene opens every picture, so it is done once."""
    return read_scene(scene_folder)


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    return write_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def postgres():
    required_program("initdb")
    with running_postgres() as running:
        yield running


@pytest.fixture
def team_backing(postgres):
    """The settings for a new PostgreSQL database and Redis."""
    required_program("redis-server")
    with running_redis() as broker:
        yield {"DATABASE_URL": postgres.new_database(), "BROKER_URL": broker}


@pytest.fixture
def backing(request):
    """For a test that gives it the parameter `sqlite` or `postgresql`."""
    return {} if request.param == "sqlite" else request.getfixturevalue("team_backing")


@pytest.fixture
def sequence(db, shared_scene):
    return create_sequence(open_project("Lab"), "walk", shared_scene)


@pytest.fixture
def member(sequence):
    """Makes a signed-in member of the sequence's project."""
    return lambda role="admin": Editor(sequence, role)

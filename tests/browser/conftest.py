import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.editor_page import TIMEOUT_MS, EditorPage, sign_in, watched_context
from tests.browser.server import PASSWORD, SequenceApi, Server
from tests.scenes import write_backbone, write_scene


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    write_scene(folder)
    return folder


@pytest.fixture(scope="session")
def installation(request, tmp_path_factory, scene):
    """With an admin, and an unlabelled copy of the scene for each test. No model is ever downloaded."""
    folders = {"ANNOTATOR_DETECTOR": "no-detector", "ANNOTATOR_BACKBONE": "backbone"}
    variables = {name: str(tmp_path_factory.mktemp(folder)) for name, folder in folders.items()}
    # The worker shares the cores with a browser, and torch's threads are very slow when they have to wait for one.
    server = Server(tmp_path_factory.mktemp("home"), OMP_NUM_THREADS="1", **variables)
    server.command("add_member", "ada", "--role", "admin", stdin=PASSWORD)
    names = [item.name for item in request.session.items if "sequence_name" in getattr(item, "fixturenames", ())]
    server.commands(*(["import_sequence", str(scene), "--name", name] for name in names))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def backbone(installation):
    """A tiny untrained network in place of the pretrained one."""
    write_backbone(Path(installation.environment["ANNOTATOR_BACKBONE"]))


@pytest.fixture
def server(installation):
    """Running, even if the test before stopped it."""
    installation.start()
    return installation


# Not for the whole session: while Playwright's event loop runs, Django refuses other tests their database.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        # The headless shell is the same engine, and opens a page in a third of the time.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def context(browser, server):
    with watched_context(browser, server) as context:
        yield context


@pytest.fixture
def sequence_name(request):
    return request.node.name


@pytest.fixture(scope="session")
def admin_cookies():
    """Filled by the first test to sign in, since checking a password is slow by design."""
    return []


@pytest.fixture
def page(context, admin_cookies):
    context.add_cookies(admin_cookies)
    page = context.new_page()
    if not admin_cookies:
        page.goto("/")
        sign_in(page, "ada")
        expect(page.get_by_role("heading", name="Sequences")).to_be_visible()
        admin_cookies += context.cookies()
    return page


@pytest.fixture
def sequence(page, sequence_name):
    return SequenceApi(page.context, sequence_name)


@pytest.fixture
def attributes(sequence):
    """Sets those of the first class. Other tests share the project, so its classes are put back afterwards."""
    request, url = sequence.context.request, f"/api/projects/{sequence.get()['project']}/labelling/"
    stored = request.get(url).json()

    def put(classes):
        token = next(cookie["value"] for cookie in sequence.context.cookies() if cookie["name"] == "csrftoken")
        assert request.put(url, data=stored | {"classes": classes}, headers={"X-CSRFToken": token}).ok

    first, *others = stored["classes"]
    yield lambda *listed: put([first | {"attributes": listed}, *others])
    put(stored["classes"])


@pytest.fixture
def editor(page):
    return EditorPage(page)

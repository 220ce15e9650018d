"""The editor in Chromium against the real server, beside version 0.2.0. docs/figures.md describes the method."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.cases import require_data
from tests.benchmarks.commands import ROOT
from tests.benchmarks.crowd_scene import FRAMES
from tests.benchmarks.editor_memory import memory_levels
from tests.benchmarks.editor_scenes import scene
from tests.benchmarks.editor_timing import PROBE, Bench
from tests.browser.editor_page import sign_in
from tests.browser.server import PASSWORD, SequenceApi, Server, wait_until

RELEASED = "c2fbdda"
# Of basketball's 15,000 frames. Its job is then cancelled, so the rest has no copies.
COPIED = 800


def released():
    """The environment that runs 0.2.0, with the web server that it had."""
    folder = ROOT / "build" / RELEASED
    if not (folder / "waitress").exists():
        archive = subprocess.check_output(["git", "archive", RELEASED, "annotator", "calibration"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", folder, "waitress"], check=True)
    return {"PYTHONPATH": str(folder), "PYTHONSAFEPATH": "1"}


def signed_in(browser, server):
    page = browser.new_context(base_url=server.url, viewport={"width": 1920, "height": 1080}).new_page()
    page.add_init_script(path=PROBE)
    page.goto("/")
    sign_in(page, "ada")
    page.get_by_role("heading", name="Sequences").wait_for()
    return page


def disk_mb(home):
    """The blocks of the copies' files, and their index without its log, whose size is fixed."""
    files = (path for name in ("previews", "chunks") for path in (home / name).rglob("*") if "db-" not in path.name)
    return sum(path.stat().st_blocks for path in files if path.is_file()) * 512 / 1e6


def imported(server, page, name, labelled=True, share=1):
    """Once that share of its copies is made. Returns its bench, and what all the copies cost."""
    before, folder = disk_mb(home := server.log.parent), scene(name)
    server.command("import_sequence", folder, "--name", name)
    sequence, started = SequenceApi(page.context, name), time.monotonic()
    wait_until(lambda: sequence.get("jobs/")[0]["progress"] >= share, "the small copies", every_s=0.5, patience_s=900)
    cost = {"disk_mb": disk_mb(home) - before, "copies_s": time.monotonic() - started}
    sequence.post(f"../../jobs/{sequence.get('jobs/')[0]['id']}/cancel/", {})
    assert sequence.get("jobs/")[0]["state"] == ("done" if share == 1 else "cancelled")
    if labelled:
        server.command("import_labels", name, folder / "truth.csv")
        assert page.request.get(f"/api/sequences/{sequence.id}/ground/", timeout=0).ok
    return Bench(page, sequence, folder), cost


def moving(bench, last):
    return bench.step() | bench.held_key() | bench.jump(FRAMES // 8, last) | bench.playback()


def measure(playwright, variables):
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home), **variables)
        server.command("add_member", "ada", "--role", "admin", stdin=PASSWORD)
        try:
            server.start()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = signed_in(browser, server)
            for name in ("basketball_stills", "terrace"):
                yield name, imported(server, page, name, labelled=False)[1]
            crowd, cost = imported(server, page, "crowd")
            yield "crowd", cost | crowd.drag() | crowd.save() | moving(crowd, FRAMES - 1)
            real, _ = imported(server, page, "basketball", share=COPIED / 15_000)
            yield "basketball", real.drag() | moving(real, COPIED)
            yield "basketball_without_copies", real.jump(3 * COPIED, 14_000) | real.playback(2 * COPIED, seconds=4)
            if not variables:
                page.add_init_script("delete window.VideoDecoder")
                yield "basketball_by_plain_http", moving(real, COPIED - 40)
                yield "crowd_by_plain_http", crowd.held_key() | crowd.playback()
                page.goto("/")
                yield (
                    "memory",
                    memory_levels(playwright, page.url, page.context.cookies(), crowd.sequence.id, Path(home)),
                )
            browser.close()
        finally:
            server.stop()


def main():
    require_data()
    results = {"now": {}, "0.2.0": {}}
    with sync_playwright() as playwright:
        for version, variables in zip(results, ({}, released()), strict=True):
            for name, figures in measure(playwright, variables):
                results[version][name] = {figure: round(float(value), 1) for figure, value in figures.items()}
                print(version, name, results[version][name], file=sys.stderr, flush=True)
    print(json.dumps(results))


if __name__ == "__main__":
    main()

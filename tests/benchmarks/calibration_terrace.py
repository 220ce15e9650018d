"""Terrace without its calibration: marks are clicked into the page, and its boxes tracked with what that saves."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright
from scipy.spatial import KDTree

from annotator.formats import tracks_csv
from annotator.vision.pipeline import propose_tracks
from calibration.readers import cameras_json
from tests.benchmarks import calibration_terrace_marks
from tests.benchmarks.cases import Case
from tests.browser.calibration_page import CalibrationPage
from tests.browser.editor_page import sign_in
from tests.browser.server import PASSWORD, SequenceApi, Server


def calibrated_in_the_page(frames, fps, folder):
    """The server is given the pictures alone."""
    shutil.copytree(frames, folder / "scene" / "frames", copy_function=shutil.copyfile)
    (folder / "home").mkdir()
    server, marks = Server(folder / "home"), calibration_terrace_marks.marks()
    server.command("add_member", "ada", "--role", "admin", stdin=PASSWORD)
    server.command("import_sequence", folder / "scene", "--name", "terrace", "--fps", fps, "--uncalibrated")
    server.start()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=server.url, viewport={"width": 1600, "height": 1100})
            expect.set_options(timeout=60_000)
            page.goto("/")
            sign_in(page, "ada")
            expect(page.get_by_role("heading", name="Sequences")).to_be_visible()
            sequence = SequenceApi(page.context, "terrace")
            calibrating = CalibrationPage(page, sequence.id)
            for point in marks.points:
                calibrating.add_point(point)
            for line in marks.lines:
                calibrating.add_line(line)
            calibrating.save()
            return cameras_json.placed(cameras_json.from_records(sequence.get()["calibration"]["cameras"]))
    finally:
        server.stop()


def aligned(tracks, truth):
    """By the one shift, turn and scale that brings them nearest to the truth: ICP, from a start every 15 degrees."""
    labelled = tracks[np.isin(tracks.frame, truth.frame)]
    ours, theirs, everything = (each.cuboids.position @ [1, 1j, 0] for each in (labelled, truth, tracks))
    fits = []
    for angle in np.radians(np.arange(0, 360, 15)):
        factor = np.exp(1j * angle)
        shift = theirs.mean() - factor * ours.mean()
        for _ in range(20):
            moved = factor * ours + shift
            # Frames are kept far apart along a third axis, so that the nearest is of the same frame.
            tree = KDTree(np.c_[moved.real, moved.imag, 1000 * labelled.frame])
            distances, nearest = tree.query(np.c_[theirs.real, theirs.imag, 1000 * truth.frame])
            close = distances <= np.quantile(distances, 0.8)
            (factor, shift), *_ = np.linalg.lstsq(np.c_[ours[nearest], np.ones(len(theirs))][close], theirs[close])
        fits.append((np.median(distances), factor, shift))
    _, factor, shift = min(fits, key=lambda fit: fit[0])
    moved = factor * everything + shift
    position = np.c_[moved.real, moved.imag, 0 * moved.real]
    return replace(tracks, cuboids=replace(tracks.cuboids, position=position)), abs(factor)


def terrace():
    case = Case("terrace")
    with tempfile.TemporaryDirectory() as folder:
        fps = json.loads((case.folder / "case.json").read_text())["fps"]
        cameras = calibrated_in_the_page(case.folder / "frames", fps, Path(folder))
    tracks = propose_tracks(cameras, case.instants, case.detections)
    tracks, scale = aligned(tracks, tracks_csv.read(case.folder / "truth.csv").tracks)
    published = case.score(propose_tracks(*case.inputs))
    return {**case.score(tracks), "scale": round(float(scale), 3), "with_its_published_calibration": published}

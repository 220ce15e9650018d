"""The editor's memory over many steps, in a browser that no debugger is attached to while it steps.

An attached one keeps a record of every request, which would be counted as the editor's.
"""

import json
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urljoin
from urllib.request import urlopen

from tests.benchmarks.crowd_scene import FRAMES
from tests.browser.server import wait_until

AFTER_STEPS = (400, 800, 1200)
# Up and down the sequence, which is nine times what the browser's cache holds. The title tells when it has finished.
_STEP = """async ([from, to, last]) => {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    for (let step = from + 1; step <= to; step++) {
        const [wanted, field] = [last - Math.abs((step % (2 * last)) - last), ".transport .position input"];
        const key = wanted > Number(document.querySelector(field).value) ? "f" : "d";
        const press = { key, code: `Key${key.toUpperCase()}`, bubbles: true };
        document.body.dispatchEvent(new KeyboardEvent("keydown", press));
        do await new Promise(requestAnimationFrame);
        while (Number(document.querySelector(field).value) !== wanted);
    }
    document.title = `stepped ${to}`;
}"""


def memory_levels(playwright, address, cookies, sequence_id, scratch):
    profile = scratch / "profile"
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    options += [f"--user-data-dir={profile}", "--window-size=1920,1080", "about:blank"]
    program = shutil.which("chromium") or playwright.chromium.executable_path
    process = subprocess.Popen([program, *options], stderr=subprocess.DEVNULL)
    try:
        port = wait_until(lambda: (file := profile / "DevToolsActivePort").exists() and file.read_text(), "Chromium")
        debugger = f"http://127.0.0.1:{port.split()[0]}"

        @contextmanager
        def attached():
            browser = playwright.chromium.connect_over_cdp(debugger)
            yield browser.contexts[0].pages[0]
            browser.close()

        with attached() as page:
            page.context.add_cookies(cookies)
            page.goto(urljoin(address, f"/sequences/{sequence_id}/"))
            page.get_by_label("Frame", exact=True).wait_for()
        levels = {}
        for start, stop in zip((0, *AFTER_STEPS), AFTER_STEPS, strict=False):
            with attached() as page:
                page.evaluate(f"(range) => void ({_STEP})(range)", [start, stop, FRAMES - 1])
            wait_until(lambda title=f"stepped {stop}": title in _titles(debugger), "the steps", 1, patience_s=1800)
            with attached() as page:
                levels |= {f"{name}_after_{stop}_steps": level for name, level in _levels(page).items()}
        return levels
    finally:
        process.terminate()
        process.wait()


def _titles(debugger):
    with urlopen(f"{debugger}/json") as answer:
        return [tab["title"] for tab in json.load(answer)]


def _levels(page):
    tab = page.context.new_cdp_session(page)
    tab.send("HeapProfiler.collectGarbage")
    page.wait_for_timeout(2000)
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    ids = ",".join(str(each["id"]) for each in processes if each["type"] == "renderer")
    resident_kb = subprocess.check_output(["ps", "-o", "rss=", "-p", ids]).split()
    return {
        "tab_mb": max(map(int, resident_kb)) / 1024,
        "heap_mb": tab.send("Runtime.getHeapUsage")["usedSize"] / 2**20,
    }

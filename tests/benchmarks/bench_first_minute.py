"""Starting up, and the dashboards in Chromium"""

import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from tests.benchmarks.harness import Row, seconds
from tests.browser import chromium, drawn, new_page, open_tab, press, running_app
from tests.docs.examples import README, python_blocks

LIMIT = "the stated limit"
TABS = ["FCMBS", "Fish and ants", "Hawks", "Feature ants", "Bees"]

# From a click on a button until the frame after the figure has changed.
_ONE_STEP = """async (label) => {
    const shown = (query) => [...document.querySelectorAll(query)].filter(e => e.offsetParent);
    const next = shown('button').find(button => button.innerText.trim() === label);
    const painted = new Promise(done => shown('.js-plotly-plot').forEach(
        plot => plot.addEventListener('painted', done, {once: true})));
    const start = performance.now();
    next.click();
    await painted;
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def python(*arguments, **environment):
    command, env = [sys.executable, *arguments], {**os.environ, **environment}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


def bench_imports():
    xarray = seconds(lambda: python("-c", "import xarray"))
    for job, arguments in [
        ("`import bandlab`", ["-c", "import bandlab"]),
        ("`bandlab --help`", ["-m", "bandlab", "--help"]),
    ]:
        yield Row(job, seconds(lambda a=arguments: python(*a)), "`import xarray`", xarray)


def bench_first_runs():
    programs = {
        "The README's first example": python_blocks(README)[0],
        **{
            f"`{name}` on `{data}`": "import bandlab as bl\n"
            f"bl.{name}(5, random_state=0).fit(bl.datasets.load('{data}'))"
            for name, data in [("AFSAACO", "indian_pines"), ("IHHO", "wine")]
        },
    }
    for job, program in programs.items():
        with tempfile.TemporaryDirectory() as cache:
            run = partial(python, "-c", program, NUMBA_CACHE_DIR=cache)
            first, later = seconds(run, 1, warm=False), seconds(run, 1, warm=False)
            note = f"a later process takes {later:.1f} s"
            yield Row(f"{job}, with nothing compiled", first, LIMIT, 20, note=note)


def bench_interrupt():
    # A run started in the background ignores Ctrl-C, and would hand that on to the command.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["select", "indian_pines", "--method", "afsa", "--bands", "35", "--out", folder]
        command = subprocess.Popen(
            [sys.executable, "-m", "bandlab", *arguments], stderr=subprocess.DEVNULL
        )
        time.sleep(8)
        assert command.poll() is None
        command.send_signal(signal.SIGINT)
        yield Row("Ctrl-C ends `bandlab select`", seconds(command.wait, 1, warm=False), LIMIT, 1)


def bench_dashboards():
    with (
        tempfile.TemporaryDirectory() as folder,
        running_app(Path(folder)) as app,
        chromium() as browser,
    ):
        loads = []
        for _ in range(3):
            for context in browser.contexts:
                context.close()
            page = new_page(browser, height=1300)
            wait_until_idle()
            start = time.perf_counter()
            page.goto(app.address)
            drawn(page)
            loads.append(time.perf_counter() - start)
            # The next visitor's kernel starts after a pause.
            time.sleep(3)
        note = "until its first figure is drawn; median of three loads with no browser cache"
        yield Row("The app's first paint", statistics.median(loads), LIMIT, 4, note=note)
        open_tab(page, "Cube")
        wait_until_idle()
        views = [page.evaluate(_ONE_STEP, label) for label in ["One band", "False colour"] * 5]
        yield Row("Another view of “Cube”", statistics.median(views), LIMIT, 100, unit="ms")
        for title in TABS:
            wait_until_idle()
            first = seconds(lambda title=title: open_tab(page, title), 1, warm=False)
            wait_until_idle()
            step = statistics.median(page.evaluate(_ONE_STEP, "Next") for _ in range(15))
            note = f"its first search and paint take {first:.1f} s"
            yield Row(f"A step of “{title}”", step, LIMIT, 100, unit="ms", note=note)
        yield Row("Stop ends a search", time_to_stop(page), LIMIT, 1)


def time_to_stop(page):
    open_tab(page, "Fish and ants")
    page.get_by_label("Bands", exact=True).locator("visible=true").fill("60")
    press(page, "Run")
    page.get_by_text(re.compile(r"Fish swarm: \d+ of")).wait_for()
    start = time.perf_counter()
    press(page, "Stop")
    page.wait_for_function("document.body.innerText.includes('Stopped.')", polling=20)
    return time.perf_counter() - start


def wait_until_idle():
    """The app warms up a kernel for its next visitor, which would disturb a timing."""
    for _ in range(60):
        if psutil.cpu_percent(1) < 15:
            return

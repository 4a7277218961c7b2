"""Fixtures that drive dashboards in Voila, in real Chromium."""

import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import nbformat
import psutil
import pytest

PATIENCE_MS = 120_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(arguments, port, log, cwd=None, python=sys.executable, env=None):
    """Run ``python -m arguments`` until the block ends; yield the process once it listens."""
    with log.open("w") as output:
        command = [python, "-m", *map(str, arguments)]
        server = subprocess.Popen(command, stdout=output, stderr=output, cwd=cwd, env=env)
    try:
        for _ in range(PATIENCE_MS // 100):
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield server
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def running_app(folder, *arguments, python=sys.executable, temporary=None):
    """Run ``bandlab app`` in a folder until the block ends."""
    port, log = free_port(), folder / "app.log"
    command = ["bandlab", "app", *arguments, "--no-browser", "--port", port]
    env = temporary and os.environ | {"TMPDIR": str(temporary)}
    with serving(command, port, log, folder, python, env) as server:
        address = eventually(lambda: re.search(r"http://\S+", log.read_text()))[0]
        process = psutil.Process(server.pid)
        yield SimpleNamespace(address=address, port=port, log=log, process=process)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def new_page(browser, width=1280, height=1100):
    context = browser.new_context(viewport={"width": width, "height": height})
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is neither on PATH nor named by CHROMIUM")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = new_page(browser)
    yield page
    page.context.close()


_notebook_numbers = itertools.count()


@pytest.fixture
def show(page, tmp_path):
    """``show(code)`` serves a cell that ends in a widget, and returns the page once it is open."""
    with ExitStack() as stack:

        def show(code):
            notebook = tmp_path / f"dashboard{next(_notebook_numbers)}.ipynb"
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            cells = [nbformat.v4.new_code_cell(code)]
            nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), notebook)
            port = free_port()
            options = ["--no-browser", "--show_tracebacks=True", "--Voila.ip=127.0.0.1"]
            command = ["voila", notebook, f"--port={port}", *options]
            stack.enter_context(serving(command, port, notebook.with_suffix(".log")))
            page.goto(f"http://127.0.0.1:{port}/")
            page.wait_for_selector(".jupyter-widgets, [data-mime-type$='stderr']")
            if not page.locator(".jupyter-widgets").count():
                assert "Traceback" not in page.inner_text("body"), page.inner_text("body")
            return page

        yield show


_DRAWN = """() => [...document.querySelectorAll('.js-plotly-plot')]
    .filter(plot => plot.offsetParent && plot.querySelector('.main-svg .trace, .main-svg image'))
    .map(plot => [...plot.querySelectorAll('.main-svg .trace path, .main-svg image')]
        .map(mark => [mark.style.fill, ...['d', 'transform', 'href'].map(mark.getAttribute, mark)])
        .join())
    .join()"""


def drawn(page):
    """Wait for a visible figure, and return the marks that it has painted."""
    return page.wait_for_function(_DRAWN, polling=100).json_value()


@contextmanager
def repainting(page):
    """Fail unless the figure's marks change because of what the block does."""
    before = drawn(page)
    yield
    page.wait_for_function(f"before => ({_DRAWN})() !== before", arg=before, polling=50)


def marks_match_a_full_redraw(page):
    """Whether a step's quick repaint left the marks that plotly would draw anew on those axes."""
    quick, full = page.evaluate("""async () => {
        const plot = [...document.querySelectorAll('.js-plotly-plot')].find(e => e.offsetParent);
        const query = '.cartesianlayer :is(.trace :is(path, text), image)';
        const marks = () => [...plot.querySelectorAll(query)].map(mark => [
            mark.style.fill, mark.style.stroke, mark.textContent,
            ...['d', 'transform', 'href'].map(mark.getAttribute, mark),
        ].join()).sort();
        await new Promise(done => setTimeout(done, 300));
        const quick = marks();
        for (const [name, axis] of Object.entries(plot.layout))
            if (/^[xy]axis/.test(name)) axis.autorange = false;
        await Plotly.redraw(plot);
        return [quick, marks()];
    }""")
    assert quick == full
    return bool(quick)


def caption(page):
    return page.locator(".bandlab-caption:visible").inner_text()


def press(page, label):
    page.locator("button:visible").get_by_text(label, exact=True).click()


def eventually(condition, seconds=120):
    for _ in range(10 * seconds):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


def open_tab(page, title):
    page.locator(".lm-TabBar-tabLabel").get_by_text(title, exact=True).first.click()
    page.wait_for_selector(".bandlab-caption:visible")
    drawn(page)

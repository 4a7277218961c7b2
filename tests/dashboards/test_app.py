"""``bandlab app`` as a visitor meets it. One server and few pages serve all of it, to be quick."""

import re
import urllib.error
import urllib.request

import psutil
import pytest

import bandlab as bl
from bandlab.dashboards.scenes import run_and_score
from tests.browser import (
    caption,
    drawn,
    eventually,
    marks_match_a_full_redraw,
    new_page,
    open_tab,
    press,
    repainting,
    running_app,
)

pytestmark = pytest.mark.xdist_group("app")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("app")) as app:
        yield app
        left = app.process.children(recursive=True)
    assert not psutil.wait_procs(left, timeout=30)[1]
    assert not re.search("Traceback|timeout", app.log.read_text()), app.log.read_text()


@pytest.fixture(scope="module")
def visitor(app, browser):
    page = new_page(browser, height=1300)
    page.goto(app.address)
    yield page
    page.context.close()


def wait_for_caption(page, text):
    page.locator(".bandlab-caption:visible").get_by_text(text).wait_for()


def kernels(app):
    processes = [each.info for each in psutil.process_iter(["pid", "ppid", "cmdline"], ad_value=[])]
    own = [each for each in processes if each["ppid"] == app.process.pid]
    return {each["pid"] for each in own if "ipykernel" in " ".join(each["cmdline"])}


def test_it_listens_on_loopback_and_wants_its_token(app):
    listening = [each.laddr for each in app.process.net_connections() if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", app.port)]
    for path in ("", "?token=wrong", "api/kernels/0", "voila/files/bandlab.ipynb"):
        try:
            reply = urllib.request.urlopen(f"http://127.0.0.1:{app.port}/{path}")
            assert "/login" in reply.url, path
        except urllib.error.HTTPError as refusal:
            assert refusal.code in (403, 404)


def test_it_stops_quietly_while_a_kernel_is_warming_up(tmp_path):
    with running_app(tmp_path) as app:
        kernel = psutil.Process(*eventually(lambda: kernels(app)))
        eventually(lambda: any("pandas" in each.path for each in kernel.memory_maps()))
    assert "Traceback" not in app.log.read_text() and not kernel.is_running()


def test_the_cube_shows_any_band_and_a_clicked_pixel(visitor):
    drawn(visitor)
    # A slow machine: the page freezes just as the tab's widgets arrive.
    visitor.evaluate("""() => {
        const timeout = AbortSignal.timeout;
        AbortSignal.timeout = (ms) => {
            const signal = (AbortSignal.timeout = timeout)(ms), until = Date.now() + 2200;
            while (Date.now() < until);
            return signal;
        };
    }""")
    open_tab(visitor, "Cube")
    assert "row 72, column 72" in caption(visitor)
    with repainting(visitor):
        press(visitor, "One band")
    wait_for_caption(visitor, "in grey")
    scene = visitor.locator(".js-plotly-plot:visible .nsewdrag").first.bounding_box()
    with repainting(visitor):
        visitor.mouse.click(scene["x"] + scene["width"] * 0.1, scene["y"] + scene["height"] * 0.9)
    wait_for_caption(visitor, re.compile(r"row 1[23]\d, column 1\d\."))


def test_fcmbs_steps_both_ways_plays_and_runs_again(visitor):
    open_tab(visitor, "FCMBS")
    first = drawn(visitor)
    with repainting(visitor):
        press(visitor, "Next")
    wait_for_caption(visitor, "Choice 2 is")
    with repainting(visitor):
        press(visitor, "Back")
    wait_for_caption(visitor, "Choice 1 is")
    assert drawn(visitor) == first
    visitor.locator(".widget-play:visible button").first.click()
    wait_for_caption(visitor, re.compile(r"Choice ([4-9]|\d\d) is"))
    visitor.get_by_label("Bands", exact=True).locator("visible=true").fill("3")
    press(visitor, "Run")
    visitor.locator(".bandlab-result:visible").get_by_text("3 bands: ").wait_for()


def test_the_swarm_hands_over_to_the_colony(visitor):
    open_tab(visitor, "Fish and ants")
    result = visitor.locator(".bandlab-result:visible").inner_text()
    assert re.search(r"10 bands: .* selection never saw: [78]\d\.\d%", result)
    pictures = visitor.locator(".js-plotly-plot:visible .main-svg image")
    n_pictures = pictures.count()
    for button, words in [
        ("Next", "Iteration 1:"),
        ("Handoff", "every edge starts with τ = 1"),
        ("Next", "subset 1 of the board adds 1"),
        ("Ants", "Tour 1, move 1"),
        ("Back", "subset 6 of the board"),
        ("End", "Tour 50 ends"),
    ]:
        with repainting(visitor):
            press(visitor, button)
        wait_for_caption(visitor, words)
        assert pictures.count() == n_pictures >= 2
        assert marks_match_a_full_redraw(visitor)


def test_three_tabs_search_at_once_and_each_gets_its_own_result(app, visitor, pines):
    tabs = {2: visitor, 4: visitor.context.new_page(), 5: visitor.context.new_page()}
    for tab in list(tabs.values())[1:]:
        tab.goto(app.address)
    for count, tab in tabs.items():
        open_tab(tab, "FCMBS")
        tab.get_by_label("Bands", exact=True).locator("visible=true").fill(str(count))
    for tab in tabs.values():
        press(tab, "Run")
    for count, tab in tabs.items():
        _, expected = run_and_score(pines, bl.FCMBS(count))
        tab.locator(".bandlab-result:visible").get_by_text(expected).wait_for()
    for tab in list(tabs.values())[1:]:
        tab.close(run_before_unload=True)


def test_a_reload_or_a_closed_page_leaves_no_kernel(app, visitor):
    drawn(visitor)
    # One for the page, and one warming up for the next visitor.
    before = eventually(lambda: len(kernels(app)) == 2 and kernels(app))
    visitor.reload()
    drawn(visitor)
    eventually(lambda: len(kernels(app)) == 2 and kernels(app) != before)
    visitor.goto("about:blank")
    eventually(lambda: len(kernels(app)) == 1)

from tests.browser import drawn

IN_A_CLOSED_TAB = """
import ipywidgets, plotly.graph_objects as go
from bandlab.dashboards.canvas import Canvas
seen, hidden = (Canvas(go.Figure(go.Scatter(y=[1, 2]))) for _ in range(2))
hidden.restyle({0: {"y": [3, 4]}})
ipywidgets.Tab([seen, hidden], titles=["Open", "Closed"])
"""


def test_a_figure_is_drawn_when_it_comes_into_sight_and_follows_the_width(show):
    page = show(IN_A_CLOSED_TAB)
    drawn(page)
    assert page.locator(".js-plotly-plot").count() == 1
    page.get_by_text("Closed", exact=True).click()
    plot = page.locator(".js-plotly-plot").nth(1).element_handle()
    page.wait_for_function("plot => plot.data?.[0].y[0] === 3", arg=plot)
    assert plot.evaluate("plot => plot._fullLayout.width") == plot.bounding_box()["width"] > 1000
    for width in (800, 1400):
        page.set_viewport_size({"width": width, "height": 900})
        fits = "([plot, width]) => Math.abs(width - 100 - plot._fullLayout.width) < 100"
        page.wait_for_function(fits, arg=[plot, width])

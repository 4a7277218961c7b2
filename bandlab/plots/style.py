"""One look for every figure, in colours that colour-blind eyes can tell apart."""

import html
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, BLACK = "#56B4E9", "#CC79A7", "#F0E442", "#222222"
GREY, PALE = "#8A8F98", "#DDE1E6"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, BLACK, YELLOW)
SYMBOLS = ("circle", "square", "diamond", "x", "triangle-up", "triangle-down", "cross", "star")

# For wherever a figure is shown. By default plotly offers a button that uploads the figure's data.
CONFIG = {"showSendToCloud": False, "displaylogo": False, "typesetMath": False, "responsive": True}

#: A legend in a row along the foot of the figure, below the axes' titles.
LEGEND_BELOW = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}

_AXIS = {"gridcolor": "#EEF0F3", "linecolor": GREY, "zeroline": False, "title": {"standoff": 6}}
# Small on purpose: a widget copies its template at every repaint.
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": BLACK},
        "title": {"font": {"size": 13}},
        "colorway": PALETTE,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "margin": {"l": 64, "r": 24, "t": 40, "b": 56},
    }
)


def new_figure(*, height: int = 380, **layout: Any) -> go.Figure:
    """An empty figure with one pair of axes."""
    return go.Figure(layout={"template": TEMPLATE, "height": height, **layout})


def panels(rows: int, cols: int, titles: list[str], *, height: int, **grid: Any) -> go.Figure:
    """An empty grid of titled panels; ``grid`` goes to plotly's ``make_subplots``."""
    figure = make_subplots(
        rows, cols, subplot_titles=titles, figure=new_figure(height=height), **grid
    )
    return figure.update_annotations(font_size=13)


def add(figure: go.Figure, trace: Any, row: int | None = None, col: int | None = None) -> int:
    """Add a trace, and return the number by which a frame names it."""
    figure.add_trace(trace, row, col)
    return len(figure.data) - 1


def name_axes(figure: go.Figure, row: int, col: int, x: str, y: str) -> None:
    figure.update_xaxes(title_text=x, row=row, col=col)
    figure.update_yaxes(title_text=y, row=row, col=col)


def plain(text: object) -> str:
    """Users' text, made safe from plotly's tags, hover templates and mathematics."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")

"""The panels on Harris hawks that do not change from step to step."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_labels
from bandlab.plots.geometry import segments
from bandlab.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    add,
    name_axes,
    panels,
    plain,
)
from bandlab.search.hawks import energy_limits, jump_limits

PHASES = (
    "Perch by a hawk",
    "Perch at random",
    "Soft besiege",
    "Hard besiege",
    "Soft, with dives",
    "Hard, with dives",
)
COLOURS = (SKY, BLUE, ORANGE, VERMILION, GREEN, PURPLE)
# Each phase's range of |E|, and where its range of the draw starts.
_REGIONS = ((1, 2, 0.5), (1, 2, 0), (0.5, 1, 0.5), (0, 0.5, 0.5), (0.5, 1, 0), (0, 0.5, 0))
_MOST_BARS = 20


def add_key(figure: go.Figure, entries: list[tuple[str, str]], row: int, col: int) -> None:
    """A line of coloured words along the top of a panel, in place of a legend."""
    text = "  ".join(f'<span style="color:{colour}">{name}</span>' for name, colour in entries)
    place = {"xref": "x domain", "yref": "y domain", "x": 1, "y": 1, "row": row, "col": col}
    figure.add_annotation(text=text, showarrow=False, font_size=11, **place)


def add_phase_regions(figure: go.Figure, row: int, col: int) -> None:
    """The six phases as regions of escape energy and the random draw."""
    for name, colour, (left, right, low) in zip(PHASES, COLOURS, _REGIONS, strict=True):
        corners = {"x": [left, right, right, left], "y": [low, low, low + 0.5, low + 0.5]}
        look = {"fill": "toself", "fillcolor": colour, "opacity": 0.22, "mode": "none"}
        add(figure, go.Scatter(**corners, **look, name=name, hoverinfo="skip"), row, col)
    names = go.Scatter(
        x=[(left + right) / 2 for left, right, _ in _REGIONS],
        y=[low + 0.25 for *_, low in _REGIONS],
        text=[name.replace(" ", "<br>", 1) for name in PHASES],
        textfont_size=11,
        mode="text",
        hoverinfo="skip",
    )
    add(figure, names, row, col)
    name_axes(figure, row, col, "Size of the escape energy, |E|", "Random draw")
    figure.update_xaxes(range=[-0.06, 2.06], dtick=0.5, showgrid=False, row=row, col=col)
    figure.update_yaxes(range=[-0.06, 1.06], dtick=0.5, showgrid=False, row=row, col=col)


def phase_figure() -> go.Figure:
    """The diagram of the phases by itself."""
    figure = panels(1, 1, ["Which move a hawk makes"], height=320)
    add_phase_regions(figure, 1, 1)
    return figure.update_layout(showlegend=False)


def add_phase_shares(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> None:
    """Stacked bars: how often each phase came up in each stretch of the run."""
    iterations, phases = trace["iteration"].to_numpy(), trace["phase"].to_numpy()
    stretches = np.array_split(np.arange(1, len(iterations)), min(_MOST_BARS, len(iterations) - 1))
    edges = iterations[[0, *(stretch[-1] for stretch in stretches)]]
    places = {"x": (edges[1:] + edges[:-1]) / 2, "width": np.diff(edges), "marker_line_width": 0}
    for phase, (name, colour) in enumerate(zip(PHASES, COLOURS, strict=True)):
        shares = [100 * np.mean(phases[stretch] == phase) for stretch in stretches]
        add(figure, go.Bar(y=shares, name=name, marker_color=colour, **places), row, col)
    name_axes(figure, row, col, "Iteration", "Share of moves (%)")
    figure.update_xaxes(range=[0, iterations[-1]], row=row, col=col)
    figure.update_yaxes(range=[0, 100], row=row, col=col)


def add_schedules(figure: go.Figure, max_iter: int, row: int, col: int) -> None:
    """The limits of the escape energy and of the jump, as HHO and IHHO have them."""
    shown = np.unique(np.linspace(0, max_iter - 1, 60).astype(int))
    for symbol, limits, colour in (("|E|", energy_limits, VERMILION), ("J", jump_limits, BLUE)):
        for improved in (False, True):
            curve = go.Scatter(
                x=shown + 1,
                y=limits(max_iter, improved)[shown],
                mode="lines",
                line={"color": colour, "dash": "solid" if improved else "dot"},
                name=f"{symbol}, {'improved' if improved else 'original'}",
            )
            add(figure, curve, row, col)
    key = [
        ("energy |E|", VERMILION),
        ("jump J", BLUE),
        ("··· original", GREY),
        ("— improved", GREY),
    ]
    add_key(figure, key, row, col)
    name_axes(figure, row, col, "Iteration", "Largest value")
    figure.update_yaxes(range=[0, 4.1], row=row, col=col)


def add_first_population(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> None:
    """Two coordinates of each hawk: as drawn, after the tent map, and after opposition."""
    bands = [trace.sizes["band"] // 3, 2 * trace.sizes["band"] // 3]
    drawn, mapped, kept = trace["start"].to_numpy()[:, :, bands]
    opposed = kept[~(kept[:, None] == mapped).all(axis=2).any(axis=1)]
    line = {"color": SKY, "width": 0.7}
    add(figure, go.Scatter(**segments(drawn, mapped), mode="lines", line=line), row, col)
    stages = [
        ("● drawn", drawn, GREY, "circle", 6, True),
        ("■ tent map", mapped, BLUE, "square", 6, trace.attrs["tent_map"]),
        ("◆ opposite", opposed, VERMILION, "diamond", 7, trace.attrs["opposition"]),
        ("○ kept", kept, GREEN, "circle-open", 14, True),
    ]
    for name, points, colour, symbol, size, shown in stages:
        marker = {"color": colour, "symbol": symbol, "size": size}
        dots = go.Scatter(x=points[:, 0], y=points[:, 1], mode="markers", marker=marker, name=name)
        add(figure, dots.update(visible=bool(shown)), row, col)
    add_key(figure, [(name, colour) for name, _, colour, *_, shown in stages if shown], row, col)
    labels = band_labels(trace.isel(band=bands))
    name_axes(figure, row, col, f"Coordinate for {plain(labels[0])}", f"For {plain(labels[1])}")
    figure.update_xaxes(range=[-0.04, 1.04], dtick=0.5, row=row, col=col)
    figure.update_yaxes(range=[-0.08, 1.22], dtick=0.5, row=row, col=col)

"""An ant colony round by round: probabilities, pheromone, the ants' choices and mutations."""

from collections import Counter

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wording import counted
from bandlab.plots import colony
from bandlab.plots.gallery import add_gallery, gallery_title
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import panels, plain


def storyboard(
    trace: xr.Dataset,
    data: xr.Dataset | None = None,
    *,
    rival: xr.Dataset | None = None,
    confusion: go.Figure | None = None,
) -> Storyboard:
    """One colony's story, with a ``rival`` colony's trace and a ``confusion`` matrix if given."""
    objects = data if data is not None and "thumbnail" in data else None
    figure = _layout(trace, objects, confusion)
    own = [
        colony.add_bars(figure, trace, "probability", 1, 1),
        colony.add_best(figure, trace, 1, 1),
        colony.add_ants(figure, trace, 2, 1),
        colony.add_bars(figure, trace, "pheromone", 3, 1),
        colony.add_progress(figure, trace, 1, 2),
    ]
    if trace.sizes["mutation"]:
        own.append(colony.add_mutations(figure, trace, 3, 2))
    runs = [(trace, own)]
    if rival is not None:
        dots = colony.add_rival(figure, rival, 1, 1)
        runs.append((rival, [dots, colony.add_progress(figure, rival, 1, 2, leading=False)]))
    rounds = max((run["iteration"].to_numpy() for run, _ in runs), key=lambda each: each[-1])

    def frame(step: int) -> Frame:
        moving: Changes = {}
        news = [f"Round {rounds[step]}."]
        for run, parts in runs:
            # A colony that has stopped stays as it ended.
            at = int(np.searchsorted(run["iteration"].to_numpy(), rounds[step], "right")) - 1
            for part in parts:
                moving |= part(at)
            news.append(_news(run, at, stopped=rounds[step] > run["iteration"].to_numpy()[-1]))
        return Frame(" ".join(news), moving)

    found_at = trace["iteration"].to_numpy()[trace["best_value"].to_numpy().argmax()]
    landmarks = {"Best found": int(np.searchsorted(rounds, found_at))}
    return Storyboard(figure, len(rounds), frame, landmarks)


def _layout(
    trace: xr.Dataset, objects: xr.Dataset | None, confusion: go.Figure | None
) -> go.Figure:
    method, mutates = plain(trace.attrs["method"]), bool(trace.sizes["mutation"])
    reversals = " (mutations: black kept, grey undone)" if mutates else ""
    titles = [
        f"{method}: the chance that an ant takes each feature",
        "Best score on the searched samples",
        f"What the ants took{reversals}",
        "The pheromone that they left",
        *(["This round's mutations"] if mutates else []),
    ]
    specs: list[list[dict | None]] = [
        [{}, {"rowspan": 2 if mutates else 3}],
        [{}, None],
        [{}, {} if mutates else None],
    ]
    heights = [150, 170, 120]
    if objects is not None or confusion is not None:
        # The class names need room beside each panel.
        left, right = {"l": 0.12, "r": 0.08}, {"l": 0.03}
        specs.append([None if objects is None else left, None if confusion is None else right])
        titles += [] if objects is None else [gallery_title(objects)]
        titles += [] if confusion is None else [f"{method} on held-out objects"]
        heights.append(280)
    height = sum(heights) + 76 * len(heights) + 110
    grid = {"row_heights": heights, "column_widths": [0.63, 0.37], "horizontal_spacing": 0.1}
    figure = panels(
        len(specs),
        2,
        titles,
        height=height,
        specs=specs,
        vertical_spacing=76 / (height - 180),
        **grid,
    )
    if objects is not None:
        add_gallery(figure, objects, 4, 1, per_class=8)
    if confusion is not None:
        figure.add_trace(confusion.data[0], 4, 2).update_traces(showscale=False, row=4, col=2)
        figure.update_xaxes(confusion.layout.xaxis, tickangle=-30, row=4, col=2)
        figure.update_yaxes(confusion.layout.yaxis, row=4, col=2)
    if len(specs) > 3:
        # Automatic margins would be measured again at every step.
        ticks = {"automargin": False, "tickfont_size": 10, "ticklabeloverflow": "allow", "row": 4}
        figure.update_xaxes(**ticks).update_yaxes(**ticks)
    legend = {"orientation": "h", "y": 1 + 26 / (height - 180), "yanchor": "bottom"}
    margin = {"t": 80, "b": 100 if confusion is not None else 56}
    return figure.update_layout(barmode="overlay", legend=legend, margin=margin)


def _news(trace: xr.Dataset, step: int, stopped: bool) -> str:
    method, best = trace.attrs["method"], trace["best_value"].to_numpy()
    groups = Counter(trace["feature_group"].to_numpy()[trace["best"].to_numpy()[step]].tolist())
    subset = f"{best[step]:.3f} with {counted(groups.total(), 'feature')}"
    if 1 < len(set(trace["feature_group"].to_numpy())) <= 4:
        subset += f" ({', '.join(f'{count} {group}' for group, count in groups.items())})"
    if stopped:
        return f"{method} has stopped, at {subset}."
    if step == 0:
        news = f"{method}'s first ants reach {subset}"
    elif round(best[step] - best[step - 1], 7) > 0:
        news = f"{method} found a better subset: {subset}"
    elif best[step] > best[step - 1]:
        news = f"{method} found an equally good but smaller subset: {subset}"
    else:
        news = f"No ant of {method} beat {subset}"
    if kept := trace["kept"].to_numpy()[step].tolist():
        news += f"; {sum(kept)} of {len(kept)} mutants were fitter than their ants, and so kept"
    return f"{news}."

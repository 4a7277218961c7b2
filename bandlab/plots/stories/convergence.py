"""Any population search for bands: its best subset, and its value, iteration by iteration."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wording import counted
from bandlab.plots.spectrum import add_mean_spectrum, on_mean_spectrum
from bandlab.plots.storyboard import Frame, Storyboard
from bandlab.plots.style import BLUE, SKY, VERMILION, add, name_axes, panels, plain


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    iterations, best, mean, masks, evaluations = (
        trace[name].to_numpy()
        for name in ("iteration", "best_value", "mean_value", "best", "evaluations")
    )
    figure = panels(1, 2, ["The best subset so far", "The value that is searched"], height=420)
    markers = add_mean_spectrum(figure, trace, 1, 1)
    add(figure, go.Scatter(x=iterations, y=mean, name="Population mean", line_color=SKY), 1, 2)
    add(figure, go.Scatter(x=iterations, y=best, name="Best so far", line_color=BLUE), 1, 2)
    dot = go.Scatter(mode="markers", marker={"color": VERMILION, "size": 10}, showlegend=False)
    cursor = add(figure, dot, 1, 2)
    name_axes(figure, 1, 2, "Iteration", plain(trace.attrs.get("criterion", "Criterion")))
    figure.update_layout(legend={"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom"})

    def frame(step: int) -> Frame:
        if step == 0:
            news = f"The best of {evaluations[0]} starting subsets has the value {best[0]:.4f}"
        elif best[step] > best[step - 1]:
            added = np.count_nonzero(masks[step] & ~masks[step - 1])
            dropped = np.count_nonzero(~masks[step] & masks[step - 1])
            news = (
                f"Iteration {iterations[step]}: a subset with {counted(added, 'band')} added and "
                f"{dropped} dropped took the lead, because its value is higher, {best[step]:.4f}"
            )
        else:
            news = f"Iteration {iterations[step]}: no new subset beat {best[step]:.4f}, so it stays"
        moving = {
            markers: on_mean_spectrum(trace, masks[step]),
            cursor: {"x": iterations[[step]], "y": best[[step]]},
        }
        return Frame(f"{news} ({evaluations[step]:,} subsets scored so far).", moving)

    return Storyboard(figure, len(iterations), frame)

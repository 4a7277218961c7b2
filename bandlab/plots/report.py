"""An analysis as HTML: the parts that the workbench shows, and the report that holds them all."""

from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import plotly.graph_objects as go
import plotly.offline
import xarray as xr

from bandlab.core.wavelength import band_labels
from bandlab.core.wording import counted
from bandlab.evaluation.choice import BY_HAND, Choice
from bandlab.evaluation.measures import confusion
from bandlab.evaluation.results import ALL, BASELINES, EVEN
from bandlab.evaluation.summary import gain_text, interval_text, plain_name, score_text, summarise
from bandlab.io.describing import describe
from bandlab.plots.images import preview
from bandlab.plots.predictions import (
    class_map,
    confusion_matrix,
    predicted_against_measured,
    quantity_map,
)
from bandlab.plots.scores import bands_figure, score_figure
from bandlab.plots.style import CONFIG

# An SVM predicts a picture of this many pixels a side within a few seconds.
_MAP_SIDE = 250

MAP_CAUTION = (
    "This model trained on labels from all over the scene, so the map looks better than the score. "
    "The errors are those of held-out pixels."
)


@cache
def parts() -> Any:
    """The macros of the template. They escape every value."""
    text = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(text).module


def data_title(data: xr.Dataset) -> str:
    """What to call a data set: its own title, or else the name of its first file."""
    sources = data.encoding.get("sources") or ["Your data"]
    return str(data.attrs.get("title") or Path(sources[0]).name)


def facts_html(data: xr.Dataset) -> str:
    """What the data holds and how it was read."""
    return parts().facts(describe(data))


def headline_html(choice: Choice) -> str:
    """The score beside the baselines, and what to make of it."""
    analysis, kind = choice.analysis, choice.run.attrs["kind"]
    rows = analysis.summary.xs(choice.n_bands, level="n_bands")
    tiles = [
        {
            "name": plain_name(name),
            "count": f"{rows.loc[name, 'n_selected']:.4g}",
            "score": score_text(rows.loc[name, "score"], kind),
            "detail": interval_text(rows.loc[name], kind),
            "rmse": rows.loc[name].get("rmse") if kind == "quantity" else None,
            "look": "own" if name == choice.method else "",
        }
        for name in dict.fromkeys([choice.method, *BASELINES])
    ]
    if edited := choice.original is not None:
        own = summarise(choice.run.expand_dims(["method", "n_bands"])).iloc[0]
        mine = {
            "name": BY_HAND,
            "count": len(choice.bands),
            "score": score_text(own["score"], kind),
        }
        rmse = own["rmse"] if kind == "quantity" else None
        tiles.insert(0, {**mine, "detail": "no longer untouched", "rmse": rmse, "look": "touched"})
    measure, protocol = choice.run["score"].attrs["long_name"], choice.run.attrs["protocol"]
    return parts().headline(measure, protocol, tiles, choice.verdict, edited)


def bands_html(choice: Choice) -> str:
    """The table of the chosen bands."""
    table = choice.table
    columns = {
        "Band": band_labels(choice.along_bands.isel(band=choice.bands)),
        "Number (from 0)": table["band"],
        **({"Stability": table["stability"].map("{:.0%}".format)} if "stability" in table else {}),
        "Substitutes that bring much the same": table["substitutes"].replace("", "none"),
    }
    return parts().table(list(columns), zip(*columns.values(), strict=True))


def scores_html(choice: Choice) -> str:
    """The table of every method and count."""
    scores, table = choice.analysis.scores, choice.analysis.distinct_rows
    kind, rows = scores.attrs["kind"], [row for _, row in table.iterrows()]
    columns = {
        "Method": [plain_name(name) for name, _ in table.index],
        "Bands": table["n_selected"].map("{:.4g}".format),
        scores["score"].attrs["long_name"]: [score_text(row["score"], kind) for row in rows],
        "95% interval": [interval_text(row, kind) for row in rows],
        "Over even spacing": [
            "" if name in (EVEN, ALL) else gain_text(gain, kind)
            for (name, _), gain in table["gain"].items()
        ],
    }
    extras = {
        "average_accuracy": ("Mean of classes", "{:.1%}"),
        "kappa": ("Kappa", "{:.3f}"),
        "rmse": ("RMSE", "{:.4g}"),
        "agreement": ("Agreement of splits", "{:.2f}"),
    }
    columns |= {
        title: table[name].map(style.format)
        for name, (title, style) in extras.items()
        if name in table
    }
    return parts().table(list(columns), zip(*columns.values(), strict=True))


def errors_figure(choice: Choice) -> go.Figure:
    """The confusion matrix, or predicted against measured, over the test samples of all splits."""
    run = choice.run
    measured, predicted = run["measured"].to_numpy(), run["predicted"].to_numpy()
    if run.attrs["kind"] == "classes":
        names = run["class_name"].to_numpy().tolist()
        return confusion_matrix(confusion(measured, predicted, len(names)), names)
    if "output" in run.dims:
        return predicted_against_measured(measured, predicted, list(map(str, run["output"].values)))
    return predicted_against_measured(measured, predicted, [_target_name(choice)])


def map_figure(choice: Choice) -> go.Figure:
    """A cube's labels beside the final model's predictions."""
    target = choice.analysis.folds.pool.seen.target
    assert target is not None
    name = _target_name(choice)
    if "output" in target.dims:
        target, name = target.isel(output=0), str(target["output"].item(0))
    labels, stride = preview(target, _MAP_SIDE)
    predicted = choice.predicted_map(stride)
    maps = {"Labels": labels, f"Predicted from {counted(len(choice.bands), 'band')}": predicted}
    if target.attrs["kind"] == "classes":
        return class_map(maps, stride=stride)
    return quantity_map(maps, name, stride=stride)


def has_map(data: xr.Dataset) -> bool:
    """Whether this is a cube with a target."""
    return "target" in data and data["spectra"].ndim == 3


def report_html(choice: Choice, script: str) -> str:
    """The whole analysis as one page that needs no network, no other file and no Python."""
    data = choice.analysis.data
    figures = {
        "bands": bands_figure(choice.along_bands),
        "scores": score_figure(choice.analysis.scores),
    }
    if has_map(data):
        figures["map"] = map_figure(choice)
    if "target" in data:
        figures["errors"] = errors_figure(choice)
    return parts().page(
        title=data_title(data),
        choice=choice,
        sections={
            "facts": facts_html(data),
            "headline": headline_html(choice),
            "bands": bands_html(choice),
            "scores": scores_html(choice),
        },
        figures={
            name: figure.to_html(CONFIG, include_plotlyjs=False, full_html=False, div_id=name)
            for name, figure in figures.items()
        },
        map_caution=MAP_CAUTION,
        script=script,
        plotly_js=plotly.offline.get_plotlyjs(),
        version=version("bandlab"),
    )


def _target_name(choice: Choice) -> str:
    return str(choice.analysis.data["target"].attrs.get("long_name", "target"))

"""``bandlab select``: choose bands, score the choice honestly, and write it all down."""

import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bandlab.cli.inputs import load_input, reading_options
from bandlab.cli.terminal import printable, progress_bar
from bandlab.core.errors import BandlabError
from bandlab.core.wording import counted

if TYPE_CHECKING:
    import xarray as xr

    from bandlab.evaluation import Choice

_ALWAYS = ("bands.csv", "report.html", "run.nc", "repeat.py")
_FORMATS = {2: ("csv", "nc", "sli"), 3: ("tif", "hdr", "nc")}
_SEVERAL: dict[str, Any] = {"multiple": True, "callback": lambda _, __, texts: ",".join(texts)}


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE_OR_DATASET...")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for bands.csv, report.html, run.nc and repeat.py. By default a new one, "
    "named after the data.",
)
@click.option(
    "--bands",
    default="auto",
    metavar="K",
    help="How many bands. By default the method decides, which takes longer. Of several counts, "
    "such as 5,10,20, the best is kept.",
)
@click.option(
    "--method",
    metavar="NAME",
    help="BandSelector by default, or another selector such as FCMBS, AFSAACO, IHHO, CARS or SPA. "
    "Of several, the best is kept.",
    **_SEVERAL,
)
@click.option(
    "--preprocess",
    metavar="STEPS",
    help="In order, from snv, msc, smooth, derivative1 and derivative2.",
    **_SEVERAL,
)
@click.option(
    "--allow", metavar="RANGES", help="Use only these, such as 400-900,1500-1700.", **_SEVERAL
)
@click.option(
    "--exclude", metavar="BANDS", help="Wavelengths, ranges or names never to use.", **_SEVERAL
)
@click.option(
    "--require", metavar="BANDS", help="Wavelengths or names that must be in.", **_SEVERAL
)
@click.option("--min-spacing", type=click.FloatRange(0), help="The least distance between bands.")
@click.option("--filter-width", type=click.FloatRange(0), help="Average each band over this width.")
@click.option(
    "--split",
    metavar="HOW",
    help="A number of folds (5), or random for the papers' protocol, which flatters.",
)
@click.option("--model", help="svm, gda or knn for classes; pls or knn for a quantity.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="Seeds the splits and the method.",
)
@click.option(
    "--jobs", type=click.IntRange(1), help="How many runs at once; by default one a core."
)
@click.option(
    "--reduced",
    type=click.Choice(["csv", "sli", "tif", "hdr", "nc"]),
    help="Also write the data with only these bands, in this format.",
)
@click.option("--map", "with_map", is_flag=True, help="Also write a cube's predictions as map.tif.")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def select(
    sources: tuple[str, ...],
    out: Path | None,
    reduced: str | None,
    with_map: bool,
    jobs: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Choose bands, and score them beside even spacing, random bands and all bands.

    The scores come from samples that selection never saw: separate blocks of a cube, or separate
    groups of a table. Ranges, spacings and widths are in the unit of the wavelengths.
    """
    from bandlab.evaluation import analyse
    from bandlab.evaluation.recipe import Origin, python_script
    from bandlab.plots.outputs import write_outputs

    settings = _take_settings(options)
    with progress_bar():
        data = load_input(sources, **options)
        paths = _output_paths(data, out or _new_folder(sources[0]), reduced, with_map)
        choice = analyse(data, **settings, n_jobs=jobs or -1).choose()
        script = python_script(Origin.of_command(sources, options, data), settings, choice)
        write_outputs(choice, script, paths)
    if as_json:
        click.echo(json.dumps(_as_json(choice, paths), indent=2))
        return
    for line in _as_lines(choice, paths):
        click.echo(printable(line).rstrip())


def _take_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options that are not about reading, and give them as ``analyse`` takes them."""
    from bandlab.evaluation.typed import typed_bands, typed_counts, typed_ranges
    from bandlab.selection.registry import selector_named

    split = options.pop("split")
    methods = options.pop("method").replace(",", " ").split() or ["BandSelector"]
    return {
        "methods": list(dict.fromkeys(selector_named(name).__name__ for name in methods)),
        "n_bands": typed_counts(options.pop("bands")),
        "preprocessing": options.pop("preprocess").replace(",", " ").split(),
        "cv": int(split) if split and split.isdecimal() else split,
        "estimator": options.pop("model"),
        "allowed_ranges": typed_ranges(options.pop("allow")),
        "excluded_bands": typed_bands(options.pop("exclude")),
        "required_bands": typed_bands(options.pop("require")),
        "min_spacing": options.pop("min_spacing"),
        "filter_width": options.pop("filter_width"),
        "random_state": options.pop("seed"),
    }


def _new_folder(source: str) -> Path:
    """A name in the current folder that nothing has yet, so that no earlier result is lost."""
    name = f"{Path(source).resolve().stem}_bands"
    names = (Path(f"{name}_{number}" if number > 1 else name) for number in itertools.count(1))
    return next(path for path in names if not os.path.lexists(path))


def _output_paths(data: xr.Dataset, out: Path, reduced: str | None, with_map: bool) -> list[Path]:
    """The files to write, checked before the work so that a refusal costs nothing."""
    from bandlab.plots.report import has_map

    formats = _FORMATS[data["spectra"].ndim]
    if reduced and reduced not in formats:
        raise BandlabError(f"for this data --reduced takes {', '.join(formats)}; not {reduced}")
    if with_map and not has_map(data):
        raise BandlabError("--map needs a cube and its --target")
    home = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not (home.is_dir() and os.access(home, os.W_OK)):
        raise BandlabError(f"cannot write in {home}; give another --out")
    extras = {f"reduced.{reduced}": reduced, "map.tif": with_map}
    return [out / name for name in (*_ALWAYS, *filter(extras.get, extras))]


def _as_json(choice: Choice, paths: list[Path]) -> dict[str, Any]:
    from bandlab.core.wavelength import wavelength_units

    table, attrs = choice.table, choice.run.attrs
    along_bands = {"wavelengths": "wavelength", "names": "name", "stability": "stability"}
    return {
        "method": choice.method,
        "n_bands": len(table),
        "bands": table["band"].tolist(),
        **{
            key: table[name].tolist() if name in table else None
            for key, name in along_bands.items()
        },
        "units": wavelength_units(choice.analysis.data),
        "measure": choice.run["score"].attrs["long_name"],
        "score": choice.score,
        "scores": choice.analysis.summary.xs(choice.n_bands, level="n_bands").to_dict("index"),
        "verdict": choice.verdict,
        "protocol": attrs["protocol"],
        "model": attrs["model"],
        "seed": attrs["random_state"],
        "notes": choice.notes,
        "files": list(map(str, paths)),
    }


def _as_lines(choice: Choice, paths: list[Path]) -> Iterator[str]:
    from textwrap import wrap

    from bandlab.core.wavelength import band_labels
    from bandlab.evaluation.summary import interval_text, plain_name, score_text
    from bandlab.io.describing import describe

    labels = band_labels(choice.along_bands.isel(band=choice.bands))
    width = max(map(len, labels))
    yield f"{choice.method} chose {counted(len(labels), 'band')}:"
    yield f"  {'':<{width}}  number  stability  substitutes"
    for label, (_, row) in zip(labels, choice.table.iterrows(), strict=True):
        stability = f"{row['stability']:.0%}" if "stability" in row else ""
        yield f"  {label:<{width}}  {row['band']:>6}  {stability:>9}  {row['substitutes']}"
    kind = choice.run.attrs["kind"]
    yield ""
    yield f"{choice.run['score'].attrs['long_name']} on held-out samples, with its 95% interval:"
    table = choice.analysis.distinct_rows
    for name, (_, row) in zip(table.index.get_level_values(0), table.iterrows(), strict=True):
        rmse = f"  RMSE {row['rmse']:.4g}" if kind == "quantity" else ""
        yield (
            f"  {plain_name(str(name)):<13} {row['n_selected']:>5.4g} bands  "
            f"{score_text(row['score'], kind):>6}  {interval_text(row, kind):<16}{rmse}"
        )
    yield ""
    for paragraph in (choice.verdict, *choice.notes):
        yield from wrap(paragraph, 96)
    if "target" not in choice.analysis.data and (
        columns := describe(choice.analysis.data)["columns"]
    ):
        yield from wrap(f"To predict a column, give it as --target: {'; '.join(columns)}", 96)
    yield ""
    yield f"Wrote {', '.join(path.name for path in paths)} in {paths[0].parent}"

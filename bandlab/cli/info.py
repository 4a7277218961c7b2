"""``bandlab info``: say what a file holds and how it was read."""

import json
from collections.abc import Iterator
from typing import Any

import click

from bandlab.cli.inputs import load_input, reading_options
from bandlab.cli.terminal import printable, progress_bar

_MOST_NAMES = 20


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE_OR_DATASET...")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print the facts as JSON.")
def info(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Say what a file holds and how it was read."""
    from bandlab.io.describing import describe

    with progress_bar():
        facts = describe(load_input(sources, **options))
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    for label, text in _lines(facts):
        if text:
            click.echo(f"{label:<11}{printable(text)}")


def _lines(facts: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    *grid, n_bands = facts["shape"].values()
    size = " × ".join(f"{length:,}" for length in grid)
    what = "pixels" if facts["layout"] == "cube" else "sample" + "s" * (size != "1")
    yield "Title", facts["title"]
    yield "Read as", facts["reading"]
    yield "Spectra", f"{size} {what}, {facts['dtype']}"
    yield "Bands", f"{n_bands:,}, {_bands(facts)}"
    yield "Families", _counted(facts["band_groups"] or {})
    yield "Map", facts["crs"]
    if target := facts["target"]:
        name = f"{target['name']}: " if target["name"] else ""
        yield "Target", f"{name}{target['kind']}, {target['labelled']:,} labelled"
        yield "Classes", _counted(target.get("classes", {}))
        ranges = target.get("ranges", {}).items()
        yield "Range", _listed([f"{name} {low:g} to {high:g}" for name, (low, high) in ranges])
    if groups := facts["groups"]:
        yield (
            "Groups",
            f"{groups['count']:,}" + (f", by {groups['name']}" if groups["name"] else ""),
        )
    yield "Columns", _listed(facts["columns"])
    yield "Note", facts["note"]
    yield "Citation", facts["citation"]


def _bands(facts: dict[str, Any]) -> str:
    text, axis = f"from {facts['first_band']} to {facts['last_band']}", facts["wavelengths"]
    if axis is None:
        text += "; no wavelengths"
    elif axis["units"] == "unknown":
        text += "; unit not stated (give --units)"
    if axis and axis["order"] == "mixed":
        text += f"; not in order, spanning {axis['min']:g} to {axis['max']:g}"
    return text + (f"; {facts['bad_bands']} marked bad" if facts["bad_bands"] else "")


def _counted(counts: dict[str, int]) -> str:
    return _listed([f"{name} ({count:,})" for name, count in counts.items()])


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_NAMES} more" if len(items) > _MOST_NAMES else ""
    return ", ".join(items[:_MOST_NAMES]) + more

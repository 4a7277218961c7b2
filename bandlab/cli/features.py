"""``bandlab features``: from a folder of photographs to a table of features."""

from pathlib import Path
from typing import Any

import click

from bandlab.cli.terminal import printable, progress_bar

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .csv file."
)
@click.option("--masks", type=_FOLDER, help="Your own masks, laid out and named like the pictures.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, min_open=True),
    help="How far an object is from the background, in units of its noise.  [default: 4.5]",
)
@click.option(
    "--min-size", type=click.IntRange(1), help="Leave out specks under this many pixels across."
)
@click.option("--largest", is_flag=True, help="Keep only the largest object of each picture.")
@click.option(
    "--ungrouped",
    is_flag=True,
    help="Let objects of one photograph be split between training and test. Scores then flatter.",
)
def features(folder: Path, out: Path, ungrouped: bool, **options: Any) -> None:
    """Find the objects in photographs, and write 75 features of each.

    FOLDER has a sub-folder for each class. 'bandlab select' reads the table.
    """
    if out.suffix.casefold() != ".csv":
        raise click.BadParameter("the table is CSV, so end its name in .csv", param_hint="--out")
    from bandlab.imaging.folders import class_counts, describe_folder
    from bandlab.io.tables.writing import write_table

    given = {name: value for name, value in options.items() if value is not None}
    with progress_bar():
        data = describe_folder(folder, n_jobs=-1, **given)
        if ungrouped:
            data = data.drop_vars("groups", errors="ignore")
        write_table(data, out)
    n_objects, n_photographs = data.sizes["sample"], len(set(data["photograph"].values))
    click.echo(f"Wrote {n_objects} object(s) from {n_photographs} picture(s) to {out}.")
    if skipped := data.attrs.get("skipped"):
        click.echo(f"Skipped {len(skipped)} file(s), named above.", err=True)
    if "target" not in data:
        click.echo("There are no sub-folders, so the objects have no classes.", err=True)
        return
    counts = class_counts(data).rename(index=printable)
    click.echo(counts.to_string())
    if "groups" in data and (lone := counts.index[counts["photographs"] == 1].tolist()):
        click.echo(
            f"There is only one photograph of {', '.join(lone)}, and an honest score needs others "
            "to test on. Add photographs, or accept a flattering score with --ungrouped.",
            err=True,
        )

"""``bandlab cluster``: a cluster map of a scene, or a cluster for each row of a table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bandlab.cli.inputs import load_input, reading_options
from bandlab.cli.terminal import progress_bar

if TYPE_CHECKING:
    import pandas as pd

    from bandlab.clustering.swarm import SwarmClustering


def _count(context: click.Context, option: click.Parameter, typed: str) -> int | None:
    return None if typed.lower() == "auto" else click.IntRange(1, 255)(typed, option, context)


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE_OR_DATASET...")
@click.option(
    "--clusters",
    "n_clusters",
    default="auto",
    metavar="K",
    callback=_count,
    help="How many clusters, up to 255; or auto (the default) to let --validity choose.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The map (.tif) of a scene or the labels (.csv) of a table.",
)
@click.option(
    "--method",
    type=click.Choice(["abc", "ga", "de", "pso"], case_sensitive=False),
    help="The search; by default abc, the bee colony.",
)
@click.option("--max-clusters", type=click.IntRange(2, 255), help="The most that auto tries (10).")
@click.option(
    "--validity",
    type=click.Choice(["silhouette", "calinski_harabasz", "davies_bouldin"], case_sensitive=False),
    help="The index that auto goes by; by default the silhouette.",
)
@click.option("--scale/--no-scale", default=True, help="Scale each band to [0, 1] (the default).")
@click.option("--refine/--no-refine", default=True, help="Refine the centres (the default).")
@click.option("--cycles", type=click.IntRange(1), help="Run exactly this many, converged or not.")
@click.option("--no-sample", is_flag=True, help="Search every spectrum, holding all in memory.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1), help="The seed (0).")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def cluster(
    sources: tuple[str, ...],
    out: Path,
    cycles: int | None,
    no_sample: bool,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Group similar spectra, and write a map of the groups.

    Clusters are numbered from 1, darkest first. Their centres, in the data's own units, go beside
    the output as NAME_centres.csv. Labels given with --target score the result and never guide it.
    """
    from bandlab.clustering.saving import check_outputs, save_clusters
    from bandlab.clustering.swarm import SwarmClustering
    from bandlab.evaluation.clusters import beside_kmeans

    given = {name: options.pop(name) for name in SwarmClustering().get_params() if name in options}
    settings = {name: value for name, value in given.items() if value is not None}
    settings |= {"max_iter": cycles, "patience": None} if cycles else {}
    settings |= {"sample_size": None} if no_sample else {}
    with progress_bar():
        data = load_input(sources, **options)
        check_outputs(data, out)
        fitted = SwarmClustering(random_state=seed, **settings).fit(data)
        written = save_clusters(fitted, data, out)
        scores = beside_kmeans(fitted, random_state=seed)
    click.echo((_as_json if as_json else _as_text)(fitted, scores, written))


def _as_json(fitted: SwarmClustering, scores: pd.DataFrame, written: tuple[Path, Path]) -> str:
    from bandlab.core.wavelength import band_labels

    ours, kmeans = scores.to_dict("records")
    facts = {
        "method": fitted.method,
        "n_clusters": fitted.n_clusters_,
        "seed": fitted.random_state,
        "n_evaluations": fitted.n_evaluations_,
        **ours,
        "kmeans": kmeans,
        "validity": None if fitted.validity_ is None else json.loads(fitted.validity_.to_json()),
        "sizes": fitted.cluster_sizes_.tolist(),
        "no_data": int(fitted.labels_.size - fitted.cluster_sizes_.sum()),
        "bands": band_labels(fitted.trace_),
        "centres": fitted.trace_["centres"].to_numpy().tolist(),
        "files": dict(zip(("labels", "centres"), map(str, written), strict=True)),
    }
    return json.dumps(facts, indent=2)


def _as_text(fitted: SwarmClustering, scores: pd.DataFrame, written: tuple[Path, Path]) -> str:
    from bandlab.evaluation.clusters import in_words

    sizes, tried = fitted.cluster_sizes_, fitted.validity_
    heading = f"{fitted.n_clusters_} cluster(s) of {sizes.sum():,} spectra"
    if tried is not None:
        heading += f", the best count from 2 to {tried.index[-1]} by the {tried.name} index"
    if no_data := fitted.labels_.size - sizes.sum():
        heading += f"; {no_data:,} more are no-data"
    lines = [heading, "Sizes: " + "; ".join(f"{size:,}" for size in sizes)]
    if tried is not None:
        lines.append("Index by count: " + "; ".join(f"{k}: {v:.4g}" for k, v in tried.items()))
    return "\n".join([*lines, in_words(scores).to_string(), "Wrote {} and {}".format(*written)])

"""Run one area's benchmarks into a table, and keep that in the book."""

import re
from importlib import import_module
from pathlib import Path

from joblib.externals.loky import get_reusable_executor

import tests.conftest  # noqa: F401  (finds the data sets)
from bandlab.core.errors import DataUnavailable

PAGE = Path(__file__).parents[2] / "book" / "reference" / "benchmarks.md"
HEADER = "| job | bandlab | peer or baseline | its figure | ratio | aim |\n" + "| --- " * 6 + "|"


def line(row):
    def figure(value):
        return f"{value:,.0f} {row.unit}" if value >= 1000 else f"{value:.3g} {row.unit}"

    job = f"{row.job}<br>*{row.note}*" if row.note else row.job
    aim = f"{row.at_least:.3g}×" if row.met else f"**{row.at_least:.3g}×, missed**"
    ratio = f"{row.ratio:,.0f}×" if row.ratio >= 100 else f"{row.ratio:.3g}×"
    return f"| {job} | {figure(row.ours)} | {row.peer} | {figure(row.theirs)} | {ratio} | {aim} |"


def run_area(name, words):
    """Print one module's rows as they come. Returns its section, and how many aims it missed."""
    module = import_module(f"tests.benchmarks.{name}")
    chosen = [
        function
        for label, function in vars(module).items()
        if label.startswith("bench_") and any(word in f"{name}.{label}" for word in words)
    ]
    lines, missed = [f"## {module.__doc__.splitlines()[0].rstrip('.')}\n\n{HEADER}"], 0
    for benchmark in chosen:
        if benchmark is chosen[0]:
            print(f"\n{lines[0]}", flush=True)
        try:
            for row in benchmark():
                missed += not row.met
                lines.append(line(row))
                print(lines[-1], flush=True)
        except DataUnavailable as error:
            print(f"{benchmark.__name__} did not run: {error}", flush=True)
    # scikit-learn's idle workers would keep this process for five minutes.
    get_reusable_executor().shutdown(kill_workers=True)
    return "\n".join(lines) + "\n" if len(lines) > 1 else "", missed


def save(section):
    page, heading = PAGE.read_text(encoding="utf-8"), section.partition("\n")[0]
    parts = [part.rstrip() + "\n" for part in re.split(r"(?m)^(?=## )", page)]
    headings = [part.partition("\n")[0] for part in parts]
    place = headings.index(heading) if heading in headings else len(parts)
    parts[place : place + 1] = [section]
    PAGE.write_text("\n".join(parts), encoding="utf-8")

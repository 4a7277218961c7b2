import inspect
import json

import pytest
from click.testing import CliRunner

import bandlab as bl
from bandlab.cli import main
from bandlab.cli.info import info


def run(*arguments):
    return CliRunner().invoke(main, ["info", *map(str, arguments)])


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "wheat.csv"
    path.write_text("Lot;Protein;850;852\n\x1b[31mA;11,2;0,31;0,32\nB;13,5;0,35;0,37\nB;12;0,3;0,4")
    return path


def test_a_table_as_json(table):
    result = run(table, "--target", "Protein", "--groups", "Lot", "--units", "nm", "--json")
    facts = json.loads(result.stdout)
    assert facts["shape"] == {"sample": 3, "band": 2}
    assert facts["wavelengths"]["units"] == "nm"
    assert facts["target"]["ranges"] == {"Protein": [11.2, 13.5]}
    assert facts["groups"] == {"name": "Lot", "count": 2}
    assert facts["sources"] == [str(table)]


def test_a_table_in_words(table):
    text = CliRunner().invoke(main, ["info", str(table), "--target", "Lot"], color=True).stdout
    for expected in ("decimal commas", "3 samples", "give --units", "B (2)", "Protein"):
        assert expected in text
    assert "\x1b" not in text


def test_a_named_cube():
    text = run("indian_pines").stdout
    assert "145 × 145 pixels" in text and "10,249 labelled" in text and "Oats (20)" in text


def test_the_target_picks_an_output_of_a_named_set(load):
    load("grain")
    facts = json.loads(run("grain", "--target", "Glucose", "--json").stdout)
    assert facts["target"]["ranges"] == {"glucose": [0, 91.5]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: there is no such file"),
        (["indian_pine"], "the sets are indian_pines"),
        (["wine", "--units", "nm"], "--units is for files"),
        (["wine", "--target", "price"], "'price' is no column"),
    ],
)
def test_a_fault_is_one_line_and_a_failure(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_every_option_of_open_data_is_on_the_command_line():
    options = set(inspect.signature(bl.open_data).parameters) - {"path"}
    assert options == {parameter.name for parameter in info.params} - {"sources", "as_json"}


def test_a_refusal_holds_no_control_characters(tmp_path):
    (path := tmp_path / "bell.csv").write_text("Lot\x1b[2J,850,852\nA,0.3,0.4\nB,0.5,0.6\n")
    result = CliRunner().invoke(main, ["info", str(path), "--target", "no\x1b[2J"], color=True)
    assert result.exit_code == 1
    assert "[2J" in result.stderr and "\x1b" not in result.stderr

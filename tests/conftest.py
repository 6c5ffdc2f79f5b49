"""Fits for the tests that look at omeganet's output with other programs."""

import csv
import subprocess
from pathlib import Path

import pytest
from program import PROGRAM

AWKWARD_GENES = [
    "</script><script>alert(1)</script>",
    '<img src="picture.png"> & "co"',
    "=1+1",
    "5'UTR β/γ",
    "<!--",
]
GROUPS = ["<b>wild</b> & type", "-/-"]


def omeganet(folder: Path, words: str) -> None:
    subprocess.run([PROGRAM, *words.split(), "--quiet"], cwd=folder, check=True)


def rename(path: Path, names: dict[str, str]) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = [[names.get(cell, cell) for cell in row] for row in csv.reader(file, "excel-tab")]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab").writerows(rows)


def table(path: Path) -> list[dict[str, str]]:
    """A result table, without the apostrophes that keep names from being formulas."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, dialect="excel-tab")
        return [{key: cell.removeprefix("'") for key, cell in row.items()} for row in rows]


@pytest.fixture(scope="session")
def grouped(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Two groups that differ, with names that would break a careless page."""
    folder = tmp_path_factory.mktemp("grouped")
    omeganet(folder, "simulate hub --genes 30 --samples 300,300 --differ 0.3 -o .")
    genes = {f"G{number:02}": name for number, name in enumerate(AWKWARD_GENES, 1)}
    rename(folder / "expression.tsv", genes | {"group1": GROUPS[0], "group2": GROUPS[1]})
    omeganet(folder, "fit expression.tsv --group-by group -o out")
    return folder / "out"


@pytest.fixture(scope="session")
def tested(grouped: Path) -> Path:
    """The same groups, with tests of their differences."""
    lambdas = "--lambda 0.2 --lambda-joint 0.05"
    omeganet(grouped.parent, f"fit expression.tsv --group-by group {lambdas} --test -o tested")
    return grouped.parent / "tested"


@pytest.fixture(scope="session")
def assisted(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Regulators that are named after genes, as copy numbers are."""
    folder = tmp_path_factory.mktemp("assisted")
    omeganet(folder, "simulate chain --genes 20 --regulators 10 --samples 300 -o .")
    rename(folder / "regulators.tsv", {f"R{n:02}": f"G{n:02}" for n in range(1, 11)})
    omeganet(folder, "fit expression.tsv --regulators regulators.tsv -o out")
    return folder / "out"


@pytest.fixture(scope="session")
def empty(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("empty")
    omeganet(folder, "simulate noise --genes 10 -o .")
    omeganet(folder, "fit expression.tsv --lambda 0.9 -o out")
    return folder / "out"


@pytest.fixture(scope="session")
def large(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """More linked genes than the report draws."""
    folder = tmp_path_factory.mktemp("large")
    omeganet(folder, "simulate chain --genes 1300 --samples 200 --decimals 3 -o .")
    omeganet(folder, "fit expression.tsv --lambda 0.3 --margins normal -o out")
    return folder / "out"

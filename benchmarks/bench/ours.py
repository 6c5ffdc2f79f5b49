"""Runs omeganet, and reads its tables back."""

import hashlib
import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .problem import Answer, Problem
from .workspace import MOST_REPEATS, TOLERANCE, Command, Failed, Record, Workspace, output, repeats

MODEL_FLAGS = {
    "single": [],
    "group": ["--joint", "group", "--group-weights", "equal"],
    "fused": ["--joint", "fused", "--group-weights", "equal"],
    "conditional": ["--no-assist"],
    "assisted": ["--penalty", "mcp"],
}
LAMBDA_FLAGS = ["--lambda", "--lambda-joint", "--lambda-adjusted", "--lambda-regulators"]


def command(workspace: Workspace, flags: Command, out: Path) -> Record:
    """The run of `omeganet fit` with the shortest fit and assessment. It must converge."""
    runs, peak = [], workspace.scratch("memory") / "peak"
    # A child of this process would inherit its peak memory, so GNU time stands between them.
    fit = ["time", "-f", "%M", "-o", peak, workspace.programs["omeganet"], "fit", "--quiet"]
    for _ in repeats(workspace.budget):
        start = time.perf_counter()
        output([*fit, *flags, "-o", out])
        total = time.perf_counter() - start
        seconds = json.loads((out / "fit.json").read_text())["seconds"]
        runs.append({**seconds, "total": total, "mebibytes": int(peak.read_text()) / 1024})
    best = min(runs, key=lambda run: run["fit"] + run["assess"])
    with (out / "edges.tsv").open() as edges:
        return {**best, "edges": sum(1 for _ in edges) - 1}


def library(workspace: Workspace, flags: Command) -> dict[str, float]:
    """The best seconds to `read` the input, to `call` the library and, within that, to `fit`."""
    runs = [output([workspace.programs["timing"], *flags]) for _ in repeats(workspace.budget)]
    times = [line.split() for run in runs for line in run.splitlines()]
    return {stage: min(float(s) for name, s in times if name == stage) for stage, _ in times}


def calls_within(workspace: Workspace, seconds: float) -> int:
    return int(np.clip(workspace.budget / seconds, 1, MOST_REPEATS))


def checksums(out: Path) -> dict[str, str]:
    return {t.name: hashlib.sha256(t.read_bytes()).hexdigest() for t in out.glob("*.tsv")}


def flags_for(problem: Problem) -> list[object]:
    flags = [*problem.data.flags, *MODEL_FLAGS[problem.model], "--margins", "normal"]
    flags += ["--tol", TOLERANCE, "--threads", 1]
    if len(problem.path) > 1:
        return [*flags, "--path", ",".join(str(x) for step in problem.path for x in step)]
    given = [pair for pair in zip(LAMBDA_FLAGS, problem.path[0], strict=True) if pair[1]]
    return [*flags, *(word for pair in given for word in pair)]


def solve(workspace: Workspace, problem: Problem) -> Record:
    out = workspace.scratch("omeganet")
    if len(problem.path) > 1:
        seconds = library(workspace, [*flags_for(problem), "-o", out])["call"]
        return certified(problem, out, seconds)
    first = command(workspace, [*flags_for(problem), "--no-report"], workspace.scratch("first"))[
        "fit"
    ]
    calls = calls_within(workspace, first)
    seconds = library(workspace, [*flags_for(problem), "--calls", calls, "-o", out])["fit"]
    return {**certified(problem, out, seconds), "first": first}


def certified(problem: Problem, out: Path, seconds: float) -> Record:
    """Checks the fits in the numbered folders of `out`."""
    residual, edges = problem.judge(answers(problem, out), "omeganet")
    if not residual <= TOLERANCE:
        raise Failed(f"omeganet's answer has the residual {residual:.3g}")
    return {"seconds": seconds, "residual": residual, "edges": edges}


def answers(problem: Problem, out: Path) -> Iterator[Answer]:
    genes = next(iter(problem.data.groups.values())).columns
    at = genes.get_indexer

    def table(step: int, name: str) -> pd.DataFrame:
        path = out / str(step) / name
        if not path.exists():
            raise Failed(f"omeganet stopped before step {step + 1} of the path")
        return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)

    for step in range(len(problem.path)):
        edges, nodes, answer = table(step, "edges.tsv"), table(step, "nodes.tsv"), Answer([])
        for name, group in zip(problem.data.groups, problem.groups, strict=True):
            for kind, own in nodes[nodes.group == name].groupby("network", sort=False):
                linked = edges[(edges.group == name) & (edges.network == kind)]
                precision = np.zeros((len(genes), len(genes)))
                precision[at(linked.gene_a), at(linked.gene_b)] = linked.precision.astype(float)
                precision += precision.T
                precision[at(own.gene), at(own.gene)] = own.precision.astype(float)
                answer.precisions.append(precision * np.outer(group.scale, group.scale))
        if problem.regulators is not None and problem.data.regulators is not None:
            links = table(step, "regulator_edges.tsv")
            scales = np.outer(problem.groups[0].scale, problem.regulators.scale)
            cells = at(links.gene), problem.data.regulators.columns.get_indexer(links.regulator)
            answer.links = np.zeros_like(scales)
            answer.links[cells] = links.precision.to_numpy(float) * scales[cells]
        yield answer

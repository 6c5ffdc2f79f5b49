"""Times a peer at the loosest of its own tolerances that reaches the residual."""

import hashlib
import math
import sys

from . import peers
from .problem import Problem
from .workspace import TOLERANCE, Record, Store, Workspace

LADDER = [10 ** (-rung / 2) for rung in range(2, 25)]
# Where each search begins. A peer that is not listed runs at its defaults.
FIRST_TRY = {
    "glassoFast": 1e-4,
    "glassoFast on cor": 1e-4,
    "scikit-learn": 1e-4,
    "GGLasso": 1e-5,
    "JGL": 1e-5,
    "cglasso": 1e-7,
    "Fast-sCGGM": 1e-5,
}


def next_rung(tried: dict[int, float | None], first: int) -> int:
    """The rung to try next, or one already tried once it is the answer.

    `tried` has each rung's residual, or None where time ran out. The answer is the loosest rung
    that did not fall short, so even a run that ran out of time bounds the peer's time from below.
    """
    if not tried:
        return first
    short = {rung: r for rung, r in tried.items() if r is not None and r > TOLERANCE}
    good = min(tried.keys() - short.keys(), default=len(LADDER))
    bad = max((rung for rung in short if rung < good), default=-1)
    if good - bad == 1:
        return min(good, len(LADDER) - 1)
    # The residual is about proportional to the tolerance, which falls tenfold in two rungs.
    if bad >= 0:
        return min(bad + math.ceil(2 * math.log10(min(short[bad] / TOLERANCE, 100))), good - 1)
    return max(good - max(1, int(2 * math.log10(TOLERANCE / (tried[good] or 1e-5)))), 0)


def attempt(
    workspace: Workspace, problem: Problem, peer: str, tolerance: float, limit: float
) -> Record:
    record = {"peer": peer, "version": peers.version(peer), "tolerance": tolerance}
    result = peers.run(workspace, problem, peer, tolerance, limit)
    residual = problem.judge(result[1], peer)[0] if result else None
    seconds = result[0] if result else limit
    reached = "stopped" if residual is None else f"residual {residual:.1e}"
    setting = f"{tolerance:.0e}" if tolerance else "its defaults"
    print(f"  {peer} at {setting}: {seconds:.3g} s, {reached}", file=sys.stderr)
    return {**record, "seconds": seconds, "residual": residual}


def time_peer(workspace: Workspace, problem: Problem, peer: str, limit: float) -> Record:
    identity = repr((problem.model, problem.path, peers.version(peer))).encode()
    files = sorted(problem.data.folder.glob("*.tsv"))
    digest = hashlib.sha256(identity + b"".join(file.read_bytes() for file in files))
    if peer not in FIRST_TRY:
        return attempt(workspace, problem, peer, 0, limit) if workspace.timed else {}

    cache, key = Store(workspace.folder / "tolerances.json"), f"{peer} {digest.hexdigest()[:16]}"
    tried = {int(rung): residual for rung, residual in cache.entries.get(key, {}).items()}
    first = min(range(len(LADDER)), key=lambda rung: abs(LADDER[rung] - FIRST_TRY[peer]))
    runs: dict[int, Record] = {}
    while (rung := next_rung(tried, first)) not in runs:
        if rung in tried and not workspace.timed:
            return {}
        runs[rung] = attempt(workspace, problem, peer, LADDER[rung], limit)
        tried[rung] = runs[rung]["residual"]
        cache.put(key, {str(rung): residual for rung, residual in tried.items()})
    return runs[rung]

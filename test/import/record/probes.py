"""Chooses the rows that a model is asked about. It knows nothing of how espalier reads the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import numpy as np
from data import Data

ZERO = float(np.float32(1e-35))


@dataclass
class Case:
    path: Path
    data: Data
    # Pairs of a column and a threshold, as the library states them.
    thresholds: list
    # From rows to the leaf that each reaches in each tree.
    leaves: Callable
    # From rows to "answers", and where the library gives them, "probabilities" and "totals".
    predict: Callable
    rounds_inputs: bool = False
    takes_missing: bool = True
    takes_unseen: bool = True
    named: bool = False
    # Whether `leaves` gives the leaves themselves, and not just something that changes with them.
    tells_leaves: bool = True


def beside(value):
    return [np.nextafter(value, -np.inf), value, np.nextafter(value, np.inf)]


def around(threshold, rounds_inputs):
    """The numbers next to a threshold, ascending. With floats, also those where rounding changes direction."""
    if not rounds_inputs:
        return beside(threshold)
    middle = np.float32(threshold)
    below, above = (float(np.nextafter(middle, np.float32(end))) for end in (-np.inf, np.inf))
    middle = float(middle)
    return sorted({below, *beside((below + middle) / 2), middle, threshold, *beside((middle + above) / 2), above})


def with_value(rows, column, value):
    changed = rows.copy()
    changed[:, column] = value
    return changed


def probe_rows(case):
    x, categories = case.data.x, case.data.categories
    rows, tries = [x[: max(40, len(x) - 560)]], x[:100]
    gap = [np.nan] if case.takes_missing else []
    splits = sorted({(int(at), float(t)) for at, t in case.thresholds if abs(t) < 1e38 and at not in categories})
    readings = [(at, around(t, case.rounds_inputs)) for at, t in splits]
    # A reading only tests a split from a row that reaches it: one whose leaves change across the threshold.
    for start in range(0, len(readings), 200):
        batch = readings[start : start + 200]
        low, high = (
            np.asarray(case.leaves(np.vstack([with_value(tries, at, values[end]) for at, values in batch])))
            for end in (0, -1)
        )
        moved = (low != high).reshape(len(batch), len(tries), -1).sum(axis=2)
        for (at, values), best in zip(batch, moved.argmax(axis=1)):
            rows += [with_value(tries[[best]], at, value) for value in [*values, *gap, 0]]
    for at in range(x.shape[1]):
        if at in categories:
            values = range(len(categories[at]) + case.takes_unseen)
        else:
            values = [*beside(-ZERO), -0.0, *beside(ZERO), -1e30, 1e30]
        rows += [with_value(x[:2], at, value) for value in values]
        rows += [with_value(x[:12], at, value) for value in gap]
        if at in categories and case.takes_unseen:
            rows.append(with_value(x[:12], at, len(categories[at])))
    return np.vstack(rows)


def record(case):
    rows = probe_rows(case)
    outputs = {**({"leaves": case.leaves(rows)} if case.tells_leaves else {}), **case.predict(rows)}
    files = [path for path in sorted([case.path, *case.path.rglob("*")]) if path.is_file()]
    return {
        "file": case.path.name,
        # One character for each byte, as the library saved it.
        "files": {path.relative_to(case.path.parent).as_posix(): path.read_bytes().decode("latin1") for path in files},
        "names": case.data.names if case.named else None,
        "rows": [case.data.cells(row) for row in rows],
        **{name: np.asarray(values).reshape(len(rows), -1).tolist() for name, values in outputs.items()},
    }

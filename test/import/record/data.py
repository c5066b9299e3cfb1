"""Training data, held as a matrix in which a category is its code and NaN is missing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd


@dataclass
class Data:
    x: np.ndarray
    names: list
    # By column, the names of its categories.
    categories: dict
    # By kind: "value", "two" or "many". Classes are codes.
    targets: dict

    def complete(self):
        return replace(self, x=np.nan_to_num(self.x))

    def numbers(self):
        return replace(self, categories={})

    def codes(self):
        """The same, with each category named by its code."""
        return replace(self, categories={at: list(range(len(names))) for at, names in self.categories.items()})

    def cells(self, row):
        """A row as a table holds it. The code after the last is a category that training did not see."""

        def cell(at, value):
            names = self.categories.get(at)
            return value if names is None else names[int(value)] if value < len(names) else 999

        return [None if np.isnan(value) else cell(at, value) for at, value in enumerate(row.tolist())]

    def frame(self, x, ordered=()):
        frame = pd.DataFrame(x, columns=self.names)
        for at, names in self.categories.items():
            codes = np.nan_to_num(x[:, at], nan=-1).astype(int)
            known = [*names, "999" if isinstance(names[0], str) else 999] if codes.max() == len(names) else names
            frame[self.names[at]] = pd.Categorical.from_codes(codes, known, ordered=at in ordered)
        return frame


def generated(rows=600):
    random = np.random.RandomState(7)
    heat = random.normal(0, 2, rows).round(2)
    flow = random.uniform(-3, 3, rows).round(1) * (random.rand(rows) > 0.3)
    stamp = 16777216.0 + random.randint(0, 8, rows)
    colour = random.randint(0, 4, rows).astype(float)
    site = random.randint(0, 36, rows).astype(float)
    no_heat, no_colour = random.rand(2, rows) < 0.12
    signal = np.where(no_heat, 3, heat.clip(-2, 2) / 2) + np.where(flow == 0, -1.5, flow / 2) + (stamp % 8 > 4)
    signal += 2 * np.where(no_colour, 1, colour == 1) + 2 * np.isin(site, [1, 5, 8, 13, 21, 31, 33, 35])
    signal += random.normal(0, 0.3, rows)
    heat[no_heat], colour[no_colour] = np.nan, np.nan
    return Data(
        np.column_stack([heat, flow, stamp, colour, site]),
        ["heat", "flow", "stamp", "colour", "site"],
        {3: ["red", "green", "blue", "écru"], 4: list(range(100, 136))},
        {
            "value": signal - signal.min() + 0.5,
            "two": (signal > np.quantile(signal, 0.6)).astype(int),
            "many": np.digitize(signal, np.quantile(signal, [0.3, 0.7])),
        },
    )


def read_table(path, most=3000):
    frame = pd.read_csv(path, na_values=["?"])
    frame = frame.sample(min(most, len(frame)), random_state=0)
    y = frame.pop(frame.columns[-1])
    categories = {}
    for at, name in enumerate(frame.columns):
        if not pd.api.types.is_numeric_dtype(frame[name]):
            codes, names = pd.factorize(frame[name], sort=True)
            frame[name], categories[at] = np.where(codes < 0, np.nan, codes), list(names)
    if pd.api.types.is_numeric_dtype(y) and y.nunique() > 20:
        targets = {"value": y.to_numpy(float)}
    else:
        targets = {"two" if y.nunique() == 2 else "many": pd.factorize(y, sort=True)[0]}
    return Data(frame.to_numpy(float), [f"column{at}" for at in range(frame.shape[1])], categories, targets)

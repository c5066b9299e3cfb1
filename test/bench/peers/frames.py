"""What every peer script needs: its request, a table as scikit-learn takes it, and a timer."""

import json
import sys
import time

import numpy as np
import pandas as pd


def request():
    return json.load(sys.stdin)


def read_frame(path):
    return pd.read_csv(path, na_values=["?"])


def read_xy(table):
    """Features as float32 with categories one-hot, and the target with classes as codes."""
    frame = read_frame(table["path"])
    y = frame.pop(table["target"])
    x = pd.get_dummies(frame).to_numpy(dtype=np.float32)
    return x, y.to_numpy(dtype=float) if table["task"] == "regression" else pd.factorize(y, sort=True)[0]


def fastest(job, runs=5, budget=1.0):
    """The least time in seconds of up to `runs` runs, and the last result."""
    times = []
    while len(times) < runs and sum(times) < budget:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result

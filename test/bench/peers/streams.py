"""Six features of each channel, by hand in pandas, then a forest of 60 trees and a tree of 32 leaves."""

import json
import resource
import sys
import time

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier


def windows(path, channels, length):
    """Windows overlap by half, and each has the label of most of its samples."""
    frame = pd.read_csv(path)
    codes, labels = pd.factorize(frame["label"], sort=True)
    features, targets = [], []
    for rows in frame.groupby(["subject", "recording"], sort=False).indices.values():
        if len(rows) < length:
            continue
        x = sliding_window_view(frame.iloc[rows][channels].to_numpy(float), length, axis=0)[:: length // 2]
        low, high = x.min(2), x.max(2)
        features.append(np.hstack([x.mean(2), x.var(2), low, high, high - low, np.abs(np.diff(x)).mean(2)]))
        own = sliding_window_view(codes[rows], length)[:: length // 2]
        targets.append(np.stack([(own == code).sum(1) for code in range(-1, len(labels))]).argmax(0) - 1)
    features, targets = np.vstack(features), np.concatenate(targets)
    return features[targets >= 0], np.asarray(labels)[targets[targets >= 0]]


request = json.load(sys.stdin)
x, y = windows(request["train"], request["channels"], request["window"])
forest = RandomForestClassifier(60, random_state=0, n_jobs=-1).fit(x, y)
result = {"cpu": time.process_time(), "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}
if "test" in request:
    held = windows(request["test"], request["channels"], request["window"])
    tree = DecisionTreeClassifier(max_leaf_nodes=32, random_state=0).fit(x, y)
    nodes = sum(each.tree_.node_count for each in forest.estimators_)
    result.update(forest=forest.score(*held), tree=tree.score(*held), nodes=nodes, windows=len(held[1]))
json.dump(result, sys.stdout)

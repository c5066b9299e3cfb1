"""The job of `espalier train` with no flags, as one script: pipeline.py DATA TARGET CORES OUT TASK."""

import sys

import m2cgen
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

path, target, cores, out, task = sys.argv[1:]
frame = pd.read_csv(path, na_values=["?"])
y = frame.pop(target)
x = pd.get_dummies(frame).to_numpy(np.float32)
x_fit, x_test, y_fit, y_test = train_test_split(x, y.to_numpy(), test_size=0.2, random_state=0)

tree = (DecisionTreeRegressor if task == "regression" else DecisionTreeClassifier)(random_state=0)
path_alphas = tree.cost_complexity_pruning_path(x_fit, y_fit).ccp_alphas
# Evenly spaced on a log scale of the tree's size, from the whole tree to a few leaves.
alphas = path_alphas[-np.geomspace(len(path_alphas), 2, 8).round().astype(int)].clip(0)
search = GridSearchCV(tree, {"ccp_alpha": alphas}, cv=5, n_jobs=int(cores)).fit(x_fit, y_fit)
print(search.score(x_test, y_test))

with open(out, "w") as file:
    file.write(m2cgen.export_to_javascript(clone(search.best_estimator_).fit(x, y.to_numpy())))

"""The whole job as it is done today: pipeline.py DATA TARGET TASK OUT."""

import sys

import m2cgen
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

path, target, task, out = sys.argv[1:]
frame = pd.read_csv(path, na_values=["?"])
y = frame.pop(target)
kind = DecisionTreeRegressor if task == "regression" else DecisionTreeClassifier
tree = kind(max_depth=8, random_state=0).fit(pd.get_dummies(frame), y)
with open(out, "w") as file:
    file.write(m2cgen.export_to_javascript(tree))

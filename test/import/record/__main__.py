"""Trains models with the real libraries, and records each one's file and its library's own answers.

    python test/import/record LIBRARY...

remakes test/import/fixtures/LIBRARY-VERSION.json.gz for the versions that this Python has, from generated data.
The libraries are sklearn, xgboost, lightgbm and spark. With `--table CSV --out FOLDER` it records larger models of a
real table, whose last column is the target, for the benchmark.
"""

import argparse
import gzip
import importlib
import json
import tempfile
import warnings
from pathlib import Path

from data import generated, read_table
from probes import record

parser = argparse.ArgumentParser()
parser.add_argument("libraries", nargs="+", choices=["sklearn", "xgboost", "lightgbm", "spark"])
parser.add_argument("--table")
parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "fixtures")
arguments = parser.parse_args()
if arguments.table and "spark" in arguments.libraries:
    parser.error("--table is not for spark: examples/spark checks it on a real table")
warnings.simplefilter("ignore")

arguments.out.mkdir(parents=True, exist_ok=True)
data = read_table(arguments.table) if arguments.table else generated()
for library in arguments.libraries:
    module = importlib.import_module(f"from_{library}")
    with tempfile.TemporaryDirectory() as folder:
        cases = (module.typical if arguments.table else module.variants)(data, Path(folder))
        text = json.dumps([record(case) for case in cases], separators=(",", ":"), allow_nan=False)
    release = ".".join(module.VERSION.split(".")[:2])
    (arguments.out / f"{library}-{release}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

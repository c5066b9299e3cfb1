"""Seconds for pandas to read each of the files asked for."""

import json

from frames import fastest, read_frame, request

print(json.dumps([fastest(lambda path=path: read_frame(path), runs=3)[0] for path in request()]))

"""Prints each Python function's seconds with and without its callees, as pstats has them."""

import json
import marshal
import sys
from collections import Counter

with open(sys.argv[1], "rb") as file:
    stats: dict[tuple[str, int, str], tuple[int, int, float, float, object]] = marshal.load(file)
namesakes: Counter[tuple[str, str]] = Counter((path, name) for path, _, name in stats)
totals: dict[str, list[float]] = {
    f"{name} ({path}:{line})": [total, own]
    for (path, line, name), (_, _, own, total, _) in stats.items()
    if path != "~" and namesakes[path, name] == 1
}
print(json.dumps(totals, indent=1))

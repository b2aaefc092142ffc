"""clear_sy.py FROM TO: copies the launch files that wait for a load, with their (sy) cleared."""

import json
import re
import sys
from pathlib import Path

SY = 1 << 60
# The instructions whose results need (sy), as the files' own disassembly spells them.
LOAD = re.compile(r"\b(ld(g|p|ib)|ldc\.offset\d|atomic\.[bg]|i?sam\w*|gather4\w|ds[xy]\w*"
                  r"|get(size|buf|info|lod)|quad_shuffle|brcst)\b")


def main() -> None:
    source, target = (Path(argument) for argument in sys.argv[1:])
    target.mkdir()
    for path in source.glob("*.json"):
        launch = json.loads(path.read_text())
        words = [int(word, 16) for word in launch["code"]]
        loads = launch["launch"].get("prefetches") or any(map(LOAD.search, launch["disassembly"]))
        # shpe keeps its flag: without it the program is refused before any load has run.
        cleared = [word if "shpe" in text else word & ~SY
                   for word, text in zip(words, launch["disassembly"])]
        if loads and cleared != words:
            launch["code"] = [f"{word:016x}" for word in cleared]
            (target / path.name).write_text(json.dumps(launch))


if __name__ == "__main__":
    main()

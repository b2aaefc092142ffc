"""Prints "N passed, N failed" from Meson's testlog.json, counting cases rather than programs."""

import json
import re
import sys
from pathlib import Path

# As GoogleTest and unittest report one case.
PASSED = re.compile(r"^\[       OK \] |\.\.\. ok$", re.MULTILINE)
FAILED = re.compile(r"^\[  FAILED  \] .* ms\)$|\.\.\. (?:FAIL|ERROR)$", re.MULTILINE)


def main() -> None:
    passed = failed = 0
    for line in Path(sys.argv[1]).read_text().splitlines():
        program = json.loads(line)
        output = f"{program.get('stdout', '')}\n{program.get('stderr', '')}"
        # A program that names no case, or that crashes, counts as one.
        passed += max(len(PASSED.findall(output)), program["result"] == "OK")
        if program["result"] not in ("OK", "SKIP", "EXPECTEDFAIL"):
            failed += max(len(FAILED.findall(output)), 1)
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()

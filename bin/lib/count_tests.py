"""Reads Meson's testlog.json. Names each skipped case, and then prints "N passed, N failed",
counting cases rather than programs."""

import json
import re
import sys
from pathlib import Path

# As GoogleTest and unittest report one case.
PASSED = re.compile(r"^\[       OK \] |\.\.\. ok$", re.MULTILINE)
FAILED = re.compile(r"^\[  FAILED  \] .* ms\)$|\.\.\. (?:FAIL|ERROR)$", re.MULTILINE)
SKIPPED = [re.compile(pattern, re.MULTILINE) for pattern in (
    r"(?:: Skipped\n(?P<reason>.*)\n+)?^\[  SKIPPED \] (?P<case>\S+) \(\d+ ms\)$",
    r"^(?P<case>.*) \.\.\. skipped (?P<reason>.*)$")]


def print_skipped(name: str, result: str, output: str) -> None:
    cases = [match for pattern in SKIPPED for match in pattern.finditer(output)]
    for match in cases:
        print(f"skipped {name}, {match['case']}: {match['reason'] or 'it gives no reason'}")
    if result == "SKIP" and not cases:
        last_line = output.strip().rpartition("\n")[2]
        print(f"skipped {name}: {last_line or 'it gives no reason'}")


def main() -> None:
    passed = failed = 0
    for line in Path(sys.argv[1]).read_text().splitlines():
        program = json.loads(line)
        output = f"{program.get('stdout', '')}\n{program.get('stderr', '')}"
        print_skipped(program["name"], program["result"], output)
        # A program that names no case, or that crashes, counts as one.
        passed += max(len(PASSED.findall(output)), program["result"] == "OK")
        if program["result"] not in ("OK", "SKIP", "EXPECTEDFAIL"):
            failed += max(len(FAILED.findall(output)), 1)
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()

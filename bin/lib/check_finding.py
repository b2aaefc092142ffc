"""check_finding.py FILE KIND LINES: holds the JSON of `halfpipe precision --suggest`, on standard
input, to a row of the corpus's expected.tsv."""

import json
import sys


def main() -> None:
    file, kind, lines = sys.argv[1:]
    report = json.load(sys.stdin)
    found = [(one["kind"], str(one["line"])) for one in report["findings"]]
    if kind == "clean":
        if found:
            sys.exit(f"{file}: expected no finding, but got {found}")
        return
    if not found or found[0][0] != kind or found[0][1] not in lines.split(","):
        sys.exit(f"{file}: expected {kind} on line {lines} first, but got {found}")
    advice = report["suggestion"]
    if advice["checks_passed_before"] or not advice["checks_pass_after"]:
        sys.exit(f"{file}: the probes should fail before the advice, and pass after it")


if __name__ == "__main__":
    main()

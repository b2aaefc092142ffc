"""same_statistics.py REFEREE OURS: both have the same programs, and agree on common figures."""

import sys
from pathlib import Path


def read(path: str) -> dict[str, dict[str, str]]:
    programs = {}
    for line in Path(path).read_text().splitlines():
        name, found, figures = line.partition(" shader: ")
        if found:
            pairs = (figure.split(" ") for figure in figures.split(", "))
            programs[name] = {figure: value for value, figure in pairs}
    return programs


def main() -> None:
    referee, ours = read(sys.argv[1]), read(sys.argv[2])
    faults = [f"{name}: only one side has it" for name in sorted(referee.keys() ^ ours.keys())]
    faults += [f"{name}: {figure} is {value}, but the referee counts {referee[name][figure]}"
               for name in ours if name in referee
               for figure, value in ours[name].items()
               if referee[name].get(figure, value) != value]
    if faults:
        sys.exit("\n".join(faults[:20] + [f"{len(faults)} differences"]))
    print(f"{len(ours)} programs")


if __name__ == "__main__":
    main()

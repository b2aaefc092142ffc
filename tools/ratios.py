"""Compares the statistics of two compilers; docs/measuring.md defines each figure."""

import statistics
from collections import defaultdict
from typing import NamedTuple

from shader_db import Figures, ProgramName, Programs

MEANS = ("inst", "with-preamble", "cycles", "waves")
TOTALS = ("inst", "cycles", "non-nops", "nops", "mov", "cov", "full", "stp", "waves")
# A program is hurt if its cycles exceed the reference's times this factor, plus this margin.
HURT_FACTOR, HURT_MARGIN = 1.1, 4
# An application with fewer programs says too little to be called the worst.
LEAST_PROGRAMS = 20


class Pair(NamedTuple):
    ours: Figures
    reference: Figures


def with_sums(figures: Figures) -> Figures:
    sums = {"cycles": figures["inst"] + figures["sstall"] + figures["systall"]}
    if "preamble-inst" in figures:
        sums["with-preamble"] = figures["inst"] + figures["preamble-inst"]
    return figures | sums


def application_of(name: ProgramName) -> str:
    """Names have the form SET/APPLICATION/..., and shorter ones count as one application."""
    folders = name.pipeline.split("/")[:-1]
    return folders[1] if len(folders) > 1 else ""


def mean_ratio(pairs: list[Pair], figure: str) -> float:
    return statistics.geometric_mean(max(ours[figure], 1) / max(reference[figure], 1)
                                     for ours, reference in pairs)


def is_hurt(pair: Pair) -> bool:
    return pair.ours["cycles"] > HURT_FACTOR * pair.reference["cycles"] + HURT_MARGIN


def ratios(reference: Programs, ours: Programs) -> dict[str, float]:
    """Raises ValueError if the two have nothing to compare."""
    both = [name for name in reference if name in ours]
    by_application: dict[str, list[Pair]] = defaultdict(list)
    for name in both:
        if ours[name]["loops"] == reference[name]["loops"]:
            pair = Pair(with_sums(ours[name]), with_sums(reference[name]))
            by_application[application_of(name)].append(pair)
    pairs = [pair for application in by_application.values() for pair in application]
    if not pairs:
        raise ValueError("no program is in both; replay from the folder that holds the set")

    result = {"compiled": len(both) / len(reference), "other-loops": 1 - len(pairs) / len(both)}
    for figure in MEANS:
        if all(figure in side for pair in pairs for side in pair):
            result[figure] = mean_ratio(pairs, figure)
    for figure in TOTALS:
        if total := sum(pair.reference.get(figure, 0) for pair in pairs):
            result[f"{figure}-total"] = sum(pair.ours[figure] for pair in pairs) / total
    result["hurt"] = sum(map(is_hurt, pairs)) / len(pairs)
    result["worst-app"] = max((mean_ratio(application, "cycles")
                               for application in by_application.values()
                               if len(application) >= LEAST_PROGRAMS), default=result["cycles"])
    return result

"""Checks on what the compiler makes of a set of shaders, without running it."""

import sys
from collections.abc import Iterator

import damage_modules
import shader_db
from corpus_checks.context import ROOT, Context, Failure, execute, require_none, require_success
from ratios import ratios

RECORDED_FIGURES = ("inst", "with-preamble", "cycles", "waves", "inst-total", "cycles-total")
TOLERANCE = 0.01


def statistics_of(context: Context, shaders: str, gpu: str) -> shader_db.Programs:
    return shader_db.parse(context.compile(shaders, gpu).process.stdout)


def compiles(context: Context, shaders: str, gpu: str, most_refused: int) -> str:
    batch = context.compile(shaders, gpu)
    require_none(batch.other_than("compiled", "refused"))
    if len(refused := batch.having("refused")) > most_refused:
        require_none([f"{len(refused)} pipelines are refused", *refused])
    return batch.tally()


def differences(referee: shader_db.Programs, ours: shader_db.Programs) -> Iterator[str]:
    """The referee leaves out the figures that a listing does not show."""
    for name in sorted(referee.keys() ^ ours.keys()):
        yield f"{name}: only one side has it"
    for name in sorted(referee.keys() & ours.keys()):
        for figure, value in ours[name].items():
            if (counted := referee[name].get(figure, value)) != value:
                yield f"{name}: {figure} is {value}, but the referee counts {counted}"


def legal(context: Context, shaders: str, gpu: str) -> str:
    """The referee finds no hazard, and counts as we do."""
    ours = statistics_of(context, shaders, gpu)
    referee = execute(sys.executable, ROOT / "tools/check-listing", "--gpu", gpu, "--stats",
                      context.listing(shaders, gpu))
    require_success(referee)
    require_none(differences(shader_db.parse(referee.stdout), ours))
    return f"{len(ours)} programs"


def is_behind(figure: str, value: float, recorded: float) -> bool:
    if figure == "waves":
        return value < recorded * (1 - TOLERANCE)
    return value > recorded * (1 + TOLERANCE)


def totals(context: Context, shaders: str, peer: str, gpu: str) -> str:
    """The ratios to Mesa's code are no worse than those recorded."""
    reference = (context.material / f"reference/{peer}-{gpu}.txt").read_text()
    measured = ratios(shader_db.parse(reference), statistics_of(context, shaders, gpu))
    file = ROOT / f"bin/lib/totals/{shaders}-{gpu}.txt"
    if context.record:
        file.write_text("".join(f"{figure:16}{measured[figure]:.3f}\n"
                                for figure in RECORDED_FIGURES))
    recorded = dict(line.split() for line in file.read_text().splitlines())
    require_none(f"{figure} is {measured[figure]:.3f}, and {recorded[figure]} is recorded"
                 for figure in RECORDED_FIGURES
                 if is_behind(figure, measured[figure], float(recorded[figure])))
    return ", ".join(f"{figure} {measured[figure]:.3f}" for figure in RECORDED_FIGURES)


def damaged_modules(context: Context) -> str:
    seeds = range(damage_modules.DEFAULT_COUNT)
    tally = damage_modules.try_seeds(context.halfpipe, context.corpus / "vulkan", seeds)
    if tally.faults:
        raise Failure(tally)
    return str(tally)

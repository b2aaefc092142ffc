"""Damages SPIR-V modules at random, and holds the command to compiling each or saying why not."""

import argparse
import random
import resource
import shutil
import struct
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from results import NoResults, run_batch

DEFAULT_COUNT = 10_000
BATCH = 100
# The cap on one pipeline, as docs/limits.md states it. A whole batch fits as a rule.
SECONDS = 5
BYTES = 2 << 30
STAGES = (".vert.spv", ".frag.spv")


def changed_word(word: int, words: list[int], rng: random.Random) -> int:
    """Mostly a word that still looks like an opcode, an id or a size, which gets further."""
    id_bound = words[3]
    return rng.choice([
        word ^ 1 << rng.randrange(32),
        word + rng.choice([-2, -1, 1, 2]),
        word & 0xffff0000 | rng.randrange(400),
        rng.randrange(id_bound),
        rng.choice(words),
        rng.choice([0, 1, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff]),
        rng.getrandbits(32),
    ]) & 0xffffffff


def damaged(module: bytes, rng: random.Random) -> bytes:
    if rng.randrange(10) == 0:
        return module[:rng.randrange(len(module))]
    words = list(struct.unpack(f"<{len(module) // 4}I", module))
    at = rng.randrange(len(words))
    original = words[at]
    while words[at] == original:
        words[at] = changed_word(original, words, rng)
    return struct.pack(f"<{len(words)}I", *words)


def write_pipeline(modules: list[Path], seed: int, folder: Path) -> list[Path]:
    """One damaged module, with the other stage of its pipeline if it has one."""
    rng = random.Random(seed)
    module = rng.choice(modules)
    suffix = "".join(module.suffixes[-2:])
    files = {suffix: damaged(module.read_bytes(), rng)}
    for other in STAGES if suffix in STAGES else ():
        partner = module.with_name(module.name.removesuffix(suffix) + other)
        if other != suffix and partner.exists():
            files[other] = partner.read_bytes()
    paths = [folder / f"seed-{seed}{suffix}" for suffix in files]
    for path, content in zip(paths, files.values()):
        path.write_bytes(content)
    return paths


def apply_cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def replay(halfpipe: Path, pipelines: list[list[Path]]) -> tuple[int, str]:
    """How many pipelines are refused, and what went wrong, if anything did."""
    files = [path for pipeline in pipelines for path in pipeline]
    try:
        batch = run_batch([halfpipe, "replay", "-j", "1", "--validate", *files],
                          set_limits=apply_cap)
    except NoResults as error:
        return 0, str(error)
    if faults := batch.other_than("compiled", "refused"):
        return 0, faults[0].reason
    if len(batch.results) < len(pipelines):
        return 0, "it is passed over"
    refused = batch.having("refused")
    if not all(result.reason and result.name in batch.process.stderr for result in refused):
        return 0, "it fails without a message"
    return len(refused), ""


@dataclass
class Tally:
    tried: int
    refused: int = 0
    faults: int = 0

    def __str__(self) -> str:
        compiled = self.tried - self.refused - self.faults
        return f"{compiled} compiled, {self.refused} refused, {self.faults} faults"


def try_seeds(halfpipe: Path, folder: Path, seeds: range, keep: Path | None = None) -> Tally:
    """Prints each fault. A batch that goes wrong is tried again, one pipeline at a time."""
    if not (modules := sorted(folder.rglob("*.spv"))):
        raise FileNotFoundError(f"{folder} holds no .spv file")
    tally = Tally(len(seeds))
    for start in range(0, len(seeds), BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            batch = [write_pipeline(modules, seed, Path(scratch)) for seed in seeds[start:][:BATCH]]
            refused, fault = replay(halfpipe, batch)
            tally.refused += refused
            for pipeline in batch if fault else ():
                refused, fault = replay(halfpipe, [pipeline])
                tally.refused += refused
                if fault:
                    tally.faults += 1
                    print(f"{pipeline[0].name}: {fault.strip()}", flush=True)
                    if keep:
                        for path in pipeline:
                            shutil.copy(path, keep)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halfpipe", type=Path)
    parser.add_argument("folder", type=Path, help="of .spv files")
    parser.add_argument("--count", type=int, default=DEFAULT_COUNT)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the pipelines that show a fault")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.count)
    try:
        tally = try_seeds(args.halfpipe.resolve(), args.folder, seeds, args.keep)
    except OSError as error:
        parser.error(str(error))
    print(tally)
    return 1 if tally.faults else 0


if __name__ == "__main__":
    sys.exit(main())

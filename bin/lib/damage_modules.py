"""Damages SPIR-V modules at random, and holds the command to compiling each or saying why not."""

import argparse
import random
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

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


def replay(halfpipe: str, pipelines: list[list[Path]]) -> tuple[int, str]:
    """How many pipelines are refused, and what went wrong, if anything did."""
    files = [path for pipeline in pipelines for path in pipeline]
    run = subprocess.run([halfpipe, "replay", "-j", "1", "--validate", *files], check=False,
                         capture_output=True, errors="replace", preexec_fn=apply_cap)
    if run.returncode not in (0, 1):
        return 0, f"it ends with status {run.returncode}"
    for line in run.stderr.splitlines():
        if "internal error" in line or "out of memory" in line:
            return 0, line
    names = [pipeline[0].name.split(".")[0] for pipeline in pipelines]
    refused = [name for name in names if not is_named(name, run.stdout)]
    if not all(is_named(name, run.stderr) for name in refused):
        return 0, "it fails without a message"
    return len(refused), ""


def is_named(name: str, output: str) -> bool:
    return any(name + after in output for after in " .:")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halfpipe")
    parser.add_argument("folder", type=Path, help="of .spv files")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the pipelines that show a fault")
    arguments = parser.parse_args()

    modules = sorted(arguments.folder.rglob("*.spv"))
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    refused = faults = 0
    for start in range(0, len(seeds), BATCH):
        with tempfile.TemporaryDirectory() as folder:
            batch = [write_pipeline(modules, seed, Path(folder)) for seed in seeds[start:][:BATCH]]
            count, fault = replay(arguments.halfpipe, batch)
            refused += count
            for pipeline in batch if fault else ():
                count, fault = replay(arguments.halfpipe, [pipeline])
                refused += count
                if fault:
                    faults += 1
                    print(f"{pipeline[0].name}: {fault}", flush=True)
                    for path in pipeline if arguments.keep else ():
                        shutil.copy(path, arguments.keep)
    print(f"{len(seeds) - refused - faults} compiled, {refused} refused, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

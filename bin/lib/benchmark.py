"""Measures code quality beside Mesa's and compile time beside RADV's; prints Markdown tables."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import large_shaders
import shader_db
from ratios import ratios

ROOT = Path(__file__).resolve().parents[2]
HALFPIPE = ROOT / "build/src/tools/halfpipe"
VK_COMPILE = ROOT / "build/tools/vk-compile"

FIGURES = ("compiled", "inst", "with-preamble", "cycles", "inst-total", "waves", "worst-app",
           "hurt", "other-loops")
SMALL_SIZE = 100


def output_of(*command: str | Path, env: dict[str, str] | None = None) -> str:
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def print_table(*rows: list[str]) -> None:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    print(header, "|---" * len(rows[0]) + "|", *body, "", sep="\n", flush=True)


@dataclass
class Replay:
    text: str
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def replay_once(path: Path, gpu: str, *flags: str) -> Replay:
    """Names start at the last part of `path`. A pipeline may be refused: `compiled` counts it."""
    start = time.perf_counter()
    # A child of Python would start with Python's own peak of memory.
    result = subprocess.run(["time", "-f", "%M", HALFPIPE, "replay", "--gpu", gpu, *flags,
                             path.name], cwd=path.parent, capture_output=True, text=True)
    wall_seconds = time.perf_counter() - start
    seconds = re.findall(r"^Thread \d+ took (\S+) seconds and compiled [1-9]", result.stdout, re.M)
    if not seconds:
        sys.exit(f"the replay of {path} failed:\n{result.stderr}")
    return Replay(result.stdout, sum(map(float, seconds)), wall_seconds,
                  int(result.stderr.split()[-1]) / 1024)


@dataclass
class Benchmark:
    shared: Path
    apps: Path | None
    gpu: str
    runs: int
    scratch: Path

    @property
    def vulkan(self) -> Path:
        return (self.apps or self.shared / "corpus") / "vulkan"

    @property
    def shader_db(self) -> Path:
        return self.shared / "corpus/shader-db"

    def replay(self, path: Path) -> Replay:
        return min((replay_once(path, self.gpu, "-j1") for _ in range(self.runs)),
                   key=lambda replay: replay.cpu_seconds)

    def score(self, path: Path, reference: str) -> list[str]:
        theirs = (self.shared / f"reference/{reference}-{self.gpu}.txt").read_text()
        figures = ratios(shader_db.parse(theirs), shader_db.parse(replay_once(path, self.gpu).text))
        return [f"{figures[name]:.3f}" for name in FIGURES]

    def code(self) -> None:
        scores = {"shader-db, freedreno": self.score(self.shader_db, "freedreno"),
                  "Vulkan, Turnip": self.score(self.vulkan, "turnip")}
        if self.apps:
            scores["Compute, Turnip"] = self.score(self.apps / "compute", "turnip-compute")
        print_table(["Ours over Mesa's", *scores],
                    *([f"`{name}`", *values] for name, *values in zip(FIGURES, *scores.values())))

    def executed(self) -> None:
        programs = sorted((self.shared / "adreno/programs").glob("*.json"))
        last_line = output_of(ROOT / "build/src/adreno/compiler/tests/executed",
                              *programs).splitlines()[-1]
        print_table(["Shaders run in the simulator", "Listed, over Turnip's",
                     "Executed, over Turnip's"], re.findall(r"\d[\d.]*", last_line))

    def radv_seconds(self) -> float:
        icd = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
        text = output_of(VK_COMPILE, "--no-stats", "--runs", "1", self.vulkan,
                         env=os.environ | {"RADV_FORCE_FAMILY": "navi21", "VK_ICD_FILENAMES": icd})
        records = (line.split("\t") for line in text.splitlines())
        return sum(float(record[2]) for record in records if record[0] == "time") / 1e6

    def corpora(self) -> None:
        """Prints each table whose inputs are there, and says what the others lack."""
        for name, table, inputs in (
                ("code", self.code, [self.shared / "reference", self.shader_db, self.vulkan]),
                ("executed code", self.executed, [self.shared / "adreno/programs"]),
                ("compile time", self.compile_time, [self.vulkan])):
            if missing := [folder for folder in inputs if not folder.is_dir()]:
                print(f"skipped the table of {name}: there is no {missing[0]}", file=sys.stderr)
            else:
                table()

    def time_once(self, path: Path, beside_radv: bool) -> dict[str, float]:
        """A column of compile_time(). What is compared runs back to back."""
        radv = self.radv_seconds() if beside_radv else None
        one = replay_once(path, self.gpu, "-j1")
        two = replay_once(path, self.gpu, "-j2")
        column = {"CPU seconds, one thread": one.cpu_seconds}
        if radv:
            column |= {"RADV's seconds": radv, "Ours over RADV's": one.cpu_seconds / radv}
        return column | {"Speed on two threads": one.wall_seconds / two.wall_seconds,
                         "Peak memory, MB": one.megabytes}

    def median_times(self, path: Path, beside_radv: bool) -> dict[str, str]:
        """A shared machine changes speed from minute to minute, so each figure is a median."""
        rounds = [self.time_once(path, beside_radv) for _ in range(self.runs)]
        return {name: f"{statistics.median(each[name] for each in rounds):.3g}"
                for name in rounds[0]}

    def compile_time(self) -> None:
        """RADV takes only the Vulkan pipelines, so shader-db has no peer."""
        has_shader_db = self.shader_db.is_dir()
        alone = self.median_times(self.shader_db, beside_radv=False) if has_shader_db else {}
        compared = self.median_times(self.vulkan, beside_radv=True)
        print_table(["Compile time", "shader-db", "Vulkan"],
                    *([name, alone.get(name, ""), value] for name, value in compared.items()))

    def replay_glsl(self, source: str) -> Replay:
        """Through SPIR-V, to leave glslang's own growth out."""
        glsl, spirv = self.scratch / "large.comp", self.scratch / "large.comp.spv"
        glsl.write_text(source)
        output_of("glslangValidator", "-V", glsl, "-o", spirv)
        return self.replay(spirv)

    def growth(self) -> None:
        rows = []
        for name, make in large_shaders.SHAPES.items():
            small, large = (self.replay_glsl(make(size)) for size in (SMALL_SIZE, 10 * SMALL_SIZE))
            rows.append([name, f"{1000 * small.cpu_seconds:.1f}", f"{1000 * large.cpu_seconds:.1f}",
                         f"{large.cpu_seconds / small.cpu_seconds:.1f}",
                         f"{small.megabytes:.0f}", f"{large.megabytes:.0f}"])
        print_table(["Shader", "ms", "ms at ten times the size", "Ratio", "MB",
                     "MB at ten times the size"], *rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bin/benchmark", description=__doc__)
    parser.add_argument("apps", nargs="?", type=Path,
                        help="the folder that holds the collected vulkan/ and compute/; "
                             "without it, only the ChromeOS pipelines are measured")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="the test material; ../shared by default")
    parser.add_argument("--gpu", choices=("a660", "a750"), default="a660",
                        help="the GPU to compile for; a660 by default")
    parser.add_argument("--runs", type=int, default=5, help="time each N times; 5 by default")
    parser.add_argument("--only", choices=("corpora", "growth"))
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    for folder in (args.apps / "vulkan", args.apps / "compute") if args.apps else ():
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")

    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.shared.resolve(), args.apps and args.apps.resolve(), args.gpu,
                              args.runs, Path(scratch))
        if args.only != "growth":
            benchmark.corpora()
        if args.only != "corpora":
            benchmark.growth()


if __name__ == "__main__":
    main()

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

ROOT = Path(__file__).resolve().parents[2]
HALFPIPE = ROOT / "build/src/tools/halfpipe"

FIGURES = ("compiled", "inst", "cycles", "inst-total", "waves", "worst-app", "hurt", "other-loops")
# freedreno on shader-db over RADV on the collected Vulkan pipelines, from the material's README.
FREEDRENO_OVER_RADV = 20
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


def replay_once(path: Path, *flags: str) -> Replay:
    """Names start at the last part of `path`. A pipeline may be refused: `compiled` counts it."""
    start = time.perf_counter()
    # A child of Python would start with Python's own peak of memory.
    result = subprocess.run(["time", "-f", "%M", HALFPIPE, "replay", *flags, path.name],
                            cwd=path.parent, capture_output=True, text=True)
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
    runs: int
    scratch: Path

    @property
    def vulkan(self) -> Path:
        return (self.apps or self.shared / "corpus") / "vulkan"

    def replay(self, path: Path) -> Replay:
        return min((replay_once(path, "-j1") for _ in range(self.runs)),
                   key=lambda replay: replay.cpu_seconds)

    def score(self, replay: Replay, reference: str) -> list[str]:
        ours = self.scratch / "ours.txt"
        ours.write_text(replay.text)
        lines = output_of(sys.executable, self.shared / "tools/score",
                          self.shared / f"reference/{reference}-a660.txt", ours,
                          "--only", " (VERT|FRAG|CL)$")
        figures = dict(line.split() for line in lines.splitlines())
        return [figures[name] for name in FIGURES]

    def preamble_share(self, path: Path) -> str:
        listing = self.scratch / "ours.asm"
        replay_once(path, "--listing", str(listing))
        lines = output_of(sys.executable, self.shared / "tools/check-listing", "--stats", listing)
        lines = "".join(re.findall(r" (?:VERT|FRAG|CL) shader:.*", lines))
        preamble, body = (sum(map(int, re.findall(rf"(\d+) {figure}\b", lines)))
                          for figure in ("preamble-inst", "inst"))
        return f"{preamble / body:.3f}"

    def executed(self) -> None:
        programs = sorted((self.shared / "adreno/programs").glob("*.json"))
        last_line = output_of(ROOT / "build/src/adreno/compiler/tests/executed",
                              *programs).splitlines()[-1]
        print_table(["Shaders run in the simulator", "Listed, over Turnip's",
                     "Executed, over Turnip's"], re.findall(r"\d[\d.]*", last_line))

    def radv_seconds(self) -> float:
        tool = self.scratch / "vk-compile"
        if not tool.exists():
            output_of("c++", "-std=c++20", "-O2", self.shared / "tools/vk-compile.cpp", "-o", tool,
                      "-lvulkan", "-lspirv-cross-c-shared")
        icd = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
        text = output_of(tool, "--no-stats", "--runs", "1", self.vulkan,
                         env=os.environ | {"RADV_FORCE_FAMILY": "navi21", "VK_ICD_FILENAMES": icd})
        return float(re.findall(r"^# best of \d+: total (\S+) ms", text, re.M)[0]) / 1000

    def corpora(self) -> None:
        paths = self.shared / "corpus/shader-db", self.vulkan
        shader_db, vulkan = (replay_once(path) for path in paths)
        scores = zip(FIGURES, self.score(shader_db, "freedreno"), self.score(vulkan, "turnip"))
        print_table(["Ours over Mesa's", "shader-db, freedreno", "Vulkan, Turnip"],
                    *([f"`{name}`", *values] for name, *values in scores),
                    ["Our preambles over our `inst`, in total", *map(self.preamble_share, paths)])
        self.executed()
        self.compile_time(*paths)

    def time_once(self, shader_db: Path, vulkan: Path) -> list[tuple[float, float]]:
        """The rows of compile_time(). What is compared runs back to back."""
        one = replay_once(shader_db, "-j1")
        two = replay_once(shader_db, "-j2")
        radv = self.radv_seconds()
        vulkan_one = replay_once(vulkan, "-j1")
        vulkan_two = replay_once(vulkan, "-j2")
        freedreno = FREEDRENO_OVER_RADV * radv
        return [(one.cpu_seconds, vulkan_one.cpu_seconds), (freedreno, radv),
                (one.cpu_seconds / freedreno, vulkan_one.cpu_seconds / radv),
                (one.wall_seconds / two.wall_seconds,
                 vulkan_one.wall_seconds / vulkan_two.wall_seconds),
                (one.megabytes, vulkan_one.megabytes)]

    def compile_time(self, shader_db: Path, vulkan: Path) -> None:
        """A shared machine changes speed from minute to minute, so each figure is a median."""
        rounds = [self.time_once(shader_db, vulkan) for _ in range(self.runs)]
        names = ("CPU seconds, one thread", "Mesa's seconds", "Ours over Mesa's",
                 "Speed on two threads", "Peak memory, MB")
        rows = [[name, *(f"{statistics.median(column):.3g}" for column in zip(*pairs))]
                for name, pairs in zip(names, zip(*rounds))]
        # The ratio to freedreno holds only for RADV's time on the whole collection.
        if not self.apps:
            rows[1][1] = rows[2][1] = ""
        print_table(["Compile time", f"shader-db; freedreno as {FREEDRENO_OVER_RADV} times RADV",
                     "Vulkan; RADV"], *rows)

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
                        help="the folder that holds the collected vulkan/; "
                             "without it, only the ChromeOS pipelines are measured")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="the test material; ../shared by default")
    parser.add_argument("--runs", type=int, default=5, help="time each N times; 5 by default")
    parser.add_argument("--only", choices=("corpora", "growth"))
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")

    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.shared.resolve(), args.apps and args.apps.resolve(), args.runs,
                              Path(scratch))
        if args.only != "growth":
            if not benchmark.vulkan.is_dir():
                parser.error(f"{benchmark.vulkan} is not a folder")
            benchmark.corpora()
        if args.only != "corpora":
            benchmark.growth()


if __name__ == "__main__":
    main()

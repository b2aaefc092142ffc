"""Measures code quality beside Mesa's and compile time beside RADV's; prints Markdown tables."""

import argparse
import os
import platform
import re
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

    def replay(self, path: Path, threads: int = 1) -> Replay:
        return min((replay_once(path, f"-j{threads}") for _ in range(self.runs)),
                   key=lambda replay: replay.cpu_seconds if threads == 1 else replay.wall_seconds)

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
        output_of("c++", "-std=c++20", "-O2", self.shared / "tools/vk-compile.cpp", "-o", tool,
                  "-lvulkan", "-lspirv-cross-c-shared")
        icd = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
        text = output_of(tool, "--no-stats", "--runs", str(self.runs), self.vulkan,
                         env=os.environ | {"RADV_FORCE_FAMILY": "navi21", "VK_ICD_FILENAMES": icd})
        return float(re.findall(r"^# best of \d+: total (\S+) ms", text, re.M)[0]) / 1000

    def corpora(self) -> None:
        paths = self.shared / "corpus/shader-db", self.vulkan
        shader_db, vulkan = replays = [self.replay(path) for path in paths]
        scores = zip(FIGURES, self.score(shader_db, "freedreno"), self.score(vulkan, "turnip"))
        print_table(["Ours over Mesa's", "shader-db, freedreno", "Vulkan, Turnip"],
                    *([f"`{name}`", *values] for name, *values in scores),
                    ["Our preambles over our `inst`, in total", *map(self.preamble_share, paths)])
        self.executed()

        radv = self.radv_seconds()
        freedreno = FREEDRENO_OVER_RADV * radv
        speedups = (one.wall_seconds / self.replay(path, 2).wall_seconds
                    for path, one in zip(paths, replays))
        # The ratio to freedreno holds only for RADV's time on the whole collection.
        print_table(["Compile time", "shader-db", "Vulkan"],
                    ["CPU seconds, one thread", *(f"{each.cpu_seconds:.2f}" for each in replays)],
                    ["RADV's seconds", "", f"{radv:.2f}"],
                    ["Ours over RADV's", "", f"{vulkan.cpu_seconds / radv:.2f}"],
                    [f"Ours over freedreno's, taken as {FREEDRENO_OVER_RADV} times RADV's",
                     f"{shader_db.cpu_seconds / freedreno:.2f}" if self.apps else "", ""],
                    ["Speed on two threads", *(f"{each:.2f}" for each in speedups)],
                    ["Peak memory, MB", *(f"{each.megabytes:.0f}" for each in replays)])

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
    parser.add_argument("--runs", type=int, default=3, help="keep the best of N; 3 by default")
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

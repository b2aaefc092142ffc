"""Runs `halfpipe run` or `halfpipe replay`, and reads what `--results` says of each input."""

import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


class NoResults(Exception):
    """The command ended before it had a verdict for every input."""


@dataclass(frozen=True)
class Result:
    name: str
    verdict: str
    reason: str

    def __str__(self) -> str:
        return f"{self.verdict} {self.name}: {self.reason.strip()}"


@dataclass(frozen=True)
class Batch:
    process: subprocess.CompletedProcess[str]
    results: list[Result]

    def having(self, *verdicts: str) -> list[Result]:
        return [result for result in self.results if result.verdict in verdicts]

    def other_than(self, *verdicts: str) -> list[Result]:
        return [result for result in self.results if result.verdict not in verdicts]

    def tally(self) -> str:
        counts = Counter(result.verdict for result in self.results)
        return ", ".join(f"{verdict}: {count}" for verdict, count in sorted(counts.items()))


def run_batch(command: Sequence[str | Path], folder: Path | None = None,
              set_limits: Callable[[], None] | None = None) -> Batch:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "results.json")
        process = subprocess.run([*command, "--results", file], cwd=folder, capture_output=True,
                                 text=True, errors="replace", preexec_fn=set_limits)
        if process.returncode not in (0, 1) or not file.exists():
            raise NoResults(f"it ends with status {process.returncode}\n{process.stderr[-2000:]}")
        entries = json.loads(file.read_bytes())["results"]
    return Batch(process, [Result(one["name"], one["verdict"], one["reason"]) for one in entries])

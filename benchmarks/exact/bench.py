"""Takes each measurement once, and keeps it, so that a long benchmark can stop and go on."""

import json
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from benchmarks.exact import contenders
from benchmarks.exact.contenders import Outcome
from benchmarks.exact.problems import CorpusFile, Problem, Sample, corpus_files
from minfsm.formats.atomic import write_atomic


class PausedError(Exception):
    """The time for this sitting is over."""


class Bench:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.pause_at = time.monotonic() + options.pause_after
        self.disagreements: list[str] = []
        # By contender, then by problem and conditions.
        self.outcomes: dict[str, dict[str, list]] = {}
        if options.results and options.results.exists():
            self.outcomes = json.loads(options.results.read_text(encoding="utf-8"))
        for contender in options.forget:
            self.outcomes.pop(contender, None)

    def save(self) -> None:
        if self.options.results:
            write_atomic(self.options.results, json.dumps(self.outcomes))

    def limit(self, usual: float) -> float:
        return self.options.time_limit or usual

    def samples(self, family: Sample) -> list[Sample]:
        first = self.options.first_seed
        return [family._replace(seed=first + n) for n in range(self.options.samples)]

    def folders(self) -> dict[str, list[CorpusFile]]:
        """The chosen files of the corpus, or of each folder in it that has a minimum.tsv."""
        corpus, patterns = self.options.corpus, self.options.files or ["*"]
        if corpus is None:
            return {}
        tables = [*corpus.glob("minimum.tsv"), *sorted(corpus.glob("*/minimum.tsv"))]
        # Its minimum.tsv is about machines to minimise, not about traces.
        folders = [table.parent for table in tables if table.parent.name != "kiss2"]
        chosen = {f.name: corpus_files(f, patterns, self.options.every) for f in folders}
        return {name: files for name, files in chosen.items() if files}

    def api(self, problem: Problem, limit: float) -> Outcome:
        engine = self.options.engine
        return self.measure(
            "minfsm",
            problem,
            f"API, {engine}, {limit:g} s",
            lambda path: contenders.through_api(path, limit, engine),
        )

    def command(
        self, problem: Problem, limit: float, cores: int | None = None, engine: str | None = None
    ) -> Outcome:
        cores, engine = cores or self.options.jobs, engine or self.options.engine
        return self.measure(
            "minfsm",
            problem,
            f"command, {engine}, {limit:g} s, {cores} cores",
            lambda path: contenders.through_command(path, limit, engine, cores),
        )

    def peer(self, name: str, command: list[str], problem: CorpusFile, limit: float) -> Outcome:
        attempt = {"MeMin": contenders.memin, "DFAMiner": contenders.dfaminer}[name]
        return self.measure(
            name, problem, f"{limit:g} s", lambda path: attempt(command, path, limit, self.scratch)
        )

    def measure(
        self, contender: str, problem: Problem, conditions: str, attempt: Callable[[Path], Outcome]
    ) -> Outcome:
        known = self.outcomes.setdefault(contender, {})
        key = f"{problem.name}; {conditions}"
        if key not in known:
            if time.monotonic() >= self.pause_at:
                raise PausedError
            known[key] = list(attempt(problem.file(self.scratch)))
        outcome = Outcome(*known[key])
        if isinstance(problem, CorpusFile) and outcome.contradicts(problem.published):
            self.disagreements.append(
                f"{contender} on {key}: {outcome.bounds}, but {problem.published} is published"
            )
        return outcome

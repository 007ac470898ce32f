"""The exact benchmark must notice a wrong answer, and go on where it paused."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks assume Linux")


def benchmark(folder, published, *options):
    (folder / "even.txt").write_text(",+\n1,-\n11,+\n0,+\n10,-\n")
    (folder / "minimum.tsv").write_text(f"file\tstates\neven.txt\t{published}\n")
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.exact", folder, "--only", "corpus", *options],
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(("published", "status"), [("", 0), (1, 1), (2, 0), (3, 1)])
def test_answers_are_checked_against_published_minima(tmp_path, published, status):
    run = benchmark(tmp_path, published)
    assert (run.returncode, "DISAGREEMENT" in run.stdout) == (status, bool(status))


def test_saved_measurements_are_not_taken_again(tmp_path):
    saving = ["--results", tmp_path / "results.json"]
    assert benchmark(tmp_path, 2, *saving, "--pause-after", "0").returncode == 3
    measured = benchmark(tmp_path, 2, *saving)
    reloaded = benchmark(tmp_path, 2, *saving, "--pause-after", "0")
    assert (reloaded.returncode, reloaded.stdout) == (0, measured.stdout)

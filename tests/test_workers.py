"""Local workers and a real Dask cluster on loopback: the same answer, whatever befalls them."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import Future

import distributed
import psutil
import pytest

import minfsm
from minfsm import generate
from minfsm.analysis.pool import Pool
from minfsm.formats.trace_text import format_traces
from minfsm.strategy import cluster, solving, workers


def problem(states, seed):
    return generate.random_walks(generate.random_machine(states, seed=seed), 20, 30, seed=seed)


@pytest.fixture(scope="module")
def hard():
    """Traces whose proof takes many cases, and their result on one core."""
    traces = problem(27, 6)
    result = minfsm.infer(traces, jobs=1, time_limit=300)
    assert result.status == "minimal"
    return traces, result


def same(result, alone):
    return (result.status, result.machine) == ("minimal", alone.machine)


def after_results(monkeypatch, pool_class, count, action=lambda: None):
    """Call `action` when the pool has delivered `count` results. Returns the list of them."""
    delivered, result = [], pool_class.result

    def counting(pool, future):
        outcome = result(pool, future)
        if hasattr(outcome, "rest"):
            delivered.append(outcome)
            if len(delivered) == count:
                action()
        return outcome

    monkeypatch.setattr(pool_class, "result", counting)
    return delivered


def wait_for_workers(monkeypatch, pool_class):
    """However slowly they start, the workers get their share."""
    room, waited = pool_class.room, set()
    monkeypatch.setattr(workers, "_PATIENCE", 0)

    def patient(pool):
        while pool not in waited and not room(pool):
            time.sleep(0.01)
        waited.add(pool)
        return room(pool)

    monkeypatch.setattr(pool_class, "room", patient)


def loky_workers(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def test_an_easy_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(workers.LocalPool, "_start", lambda _: pytest.fail("a process started"))
    assert minfsm.infer(problem(8, 1), jobs=4).status == "minimal"


def test_the_machine_does_not_depend_on_the_jobs_or_on_a_killed_worker(hard, monkeypatch):
    wait_for_workers(monkeypatch, workers.LocalPool)
    delivered = after_results(
        monkeypatch, workers.LocalPool, 2, lambda: loky_workers(psutil.Process())[0].kill()
    )
    assert same(minfsm.infer(hard[0], jobs=3, time_limit=300), hard[1])
    assert len(delivered) >= 2
    assert loky_workers(psutil.Process()) == []


def test_cases_that_come_back_late_or_never_change_nothing(hard, monkeypatch):
    class Unreliable(Pool):
        remote, calls = True, 0

        def room(self):
            return 5

        def submit(self, function, shared, own):
            future = Future()
            future.call = lambda: function(shared, own)
            return future

        def wait(self, futures):
            for latest in list(futures)[-1:]:
                self.calls += 1
                latest.set_result(None if self.calls % 3 == 0 else latest.call())

        def result(self, future):
            return future.result()

    monkeypatch.setattr(solving, "_open_pool", lambda task: Unreliable())
    assert same(minfsm.infer(hard[0], time_limit=300), hard[1])


@pytest.fixture
def busy_command(tmp_path):
    """The command on a problem that it cannot finish, once it has a worker."""
    (tmp_path / "hard.txt").write_text(format_traces(problem(60, 1)))
    arguments = ["infer", "hard.txt", "--jobs", "2", "--time-limit", "300", "--json"]
    with psutil.Popen(
        [sys.executable, "-m", "minfsm", *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        while not (children := loky_workers(command)):
            assert command.poll() is None
            time.sleep(0.05)
        yield command, children
        if command.poll() is None:
            command.kill()


def ended(processes):
    alive = psutil.wait_procs(processes, timeout=0)[1]
    for _ in range(600):
        if all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in alive):
            return True
        time.sleep(0.05)
    return False


def test_ctrl_c_gives_the_best_machine_so_far(busy_command):
    command, children = busy_command
    os.killpg(command.pid, signal.SIGINT)
    out, errors = command.communicate()
    assert command.returncode == 0
    assert '"status": "consistent"' in out and "Interrupted." in out
    assert "Traceback" not in errors
    assert ended(children)


def test_workers_end_when_their_parent_is_killed(busy_command):
    command, children = busy_command
    command.kill()
    assert ended(children)


@pytest.fixture
def dask_cluster(monkeypatch):
    wait_for_workers(monkeypatch, cluster.ClusterPool)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
    ) as local:
        yield local


def test_a_cluster_that_loses_a_worker_gives_the_same_machine(hard, dask_cluster, monkeypatch):
    victim = dask_cluster.workers[0].pid
    delivered = after_results(
        monkeypatch, cluster.ClusterPool, 3, lambda: os.kill(victim, signal.SIGKILL)
    )
    with distributed.Client(dask_cluster) as client:
        assert same(minfsm.infer(hard[0], scheduler=client, time_limit=300), hard[1])
        assert client.status == "running"
    assert len(delivered) > 3


def test_a_lost_scheduler_costs_only_time(hard, dask_cluster, monkeypatch):
    after_results(monkeypatch, cluster.ClusterPool, 3, dask_cluster.close)
    result = minfsm.infer(hard[0], scheduler=dask_cluster.scheduler_address, time_limit=300)
    assert same(result, hard[1])


def test_a_scheduler_that_cannot_be_reached_is_a_usage_error(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    (tmp_path / "t.txt").write_text("a/0 a/1\n")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        result = cli("infer", "t.txt", "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}")
    assert result.exit_code == 2
    assert "cannot reach a Dask scheduler" in result.stderr

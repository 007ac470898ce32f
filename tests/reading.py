"""What the tests of the trace readers share."""

import pytest

from minfsm import InputError, read_traces


def observed(traces):
    """The kind, and the traces in an order that does not depend on the file's."""
    return traces.kind, sorted(traces, key=repr)


def mealy(*traces):
    """What `observed` gives for traces written as "a/0 b/-"."""
    steps = [[step.split("/") for step in trace.split()] for trace in traces]
    rows = [(None, [(i, None if o == "-" else o) for i, o in trace]) for trace in steps]
    return "mealy", sorted(rows, key=repr)


def words(traces):
    """Each word of a DFA's traces, with its label."""
    assert traces.kind == "dfa"
    return {
        " ".join(i for i, _ in steps): steps[-1][1] if steps else first for first, steps in traces
    }


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, content, name="traces"):
        path = self.path / name
        # Overwriting makes some file systems wait for the disk.
        path.unlink(missing_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, content, **options):
        return read_traces(self.write(content), **options)

    def refusal(self, content, **options):
        with pytest.raises(InputError) as caught:
            self.read(content, **options)
        assert caught.value.file.endswith("traces")
        return caught.value


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)

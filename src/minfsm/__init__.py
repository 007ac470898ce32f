"""The smallest finite-state machine that explains a system's traces, with a proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minfsm import generate as generate
    from minfsm.analysis.equivalence import diff as diff
    from minfsm.analysis.replay import replay as replay
    from minfsm.analysis.training_length import training_length as training_length
    from minfsm.api import infer as infer
    from minfsm.core.errors import InputError as InputError
    from minfsm.core.errors import NoMachineError as NoMachineError
    from minfsm.core.machine import Machine as Machine
    from minfsm.core.result import Result as Result
    from minfsm.core.traces import Traces as Traces
    from minfsm.formats.machine_files import read_machine as read_machine
    from minfsm.formats.machine_files import write_machine as write_machine
    from minfsm.formats.trace_files import read_traces as read_traces
    from minfsm.strategy.minimizing import minimize as minimize
    from minfsm.verification import verify as verify

# Each name is imported on first use, because start-up is most of a small job.
_HOMES = {
    "InputError": "core.errors",
    "Machine": "core.machine",
    "NoMachineError": "core.errors",
    "Result": "core.result",
    "Traces": "core.traces",
    "diff": "analysis.equivalence",
    "generate": "generate",
    "infer": "api",
    "minimize": "strategy.minimizing",
    "read_machine": "formats.machine_files",
    "read_traces": "formats.trace_files",
    "replay": "analysis.replay",
    "training_length": "analysis.training_length",
    "verify": "verification",
    "write_machine": "formats.machine_files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'minfsm' has no attribute {name!r}")
    module = import_module(f"minfsm.{_HOMES[name]}")
    return module if name == _HOMES[name] else getattr(module, name)


def __dir__() -> list[str]:
    return __all__

"""Traces from what a Python caller has: paths, lists, dicts, or a pandas or Polars frame."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from minfsm.core.traces import Traces
from minfsm.formats.reading import ReadOptions, read_options
from minfsm.formats.recasting import as_kind, check_observations, check_some_output
from minfsm.formats.shapes import read_shape


def as_traces(data: Any, **given: Any) -> Traces:
    """The data as traces. The keywords are those of `read_traces`."""
    options = read_options(given)
    if isinstance(data, str | os.PathLike) or _is_path_list(data):
        from minfsm.formats.trace_files import read_traces

        return read_traces(data, **given)
    # Neither library is imported: a frame brings its own.
    libraries = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    if isinstance(data, Traces):
        check_observations(data, "")
        return as_kind(data, options)
    if "pandas" in libraries and hasattr(data, "columns"):
        traces = _read_pandas(data, options)
    elif "polars" in libraries and hasattr(data, "lazy"):
        traces = _read_polars(data.lazy().collect(), options)
    else:
        traces = read_shape(_as_lists(data), options)
    check_observations(traces, "")
    check_some_output(traces)
    return traces


def _is_path_list(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and len(data) > 0
    return is_list and all(isinstance(item, os.PathLike) for item in data)


def _as_lists(data: Any) -> Any:
    """Generators, `zip`s, sets and arrays, as lists."""
    if isinstance(data, Mapping):
        return {key: _as_list(value) for key, value in data.items()}
    return _as_list(data)


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | list | tuple | Mapping):
        return list(value)
    return value


def _read_pandas(frame: Any, options: ReadOptions) -> Traces:
    from minfsm.formats.logs import read_columns

    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)

    def column(at: int, limit: int | None) -> Sequence[Any]:
        series = frame.iloc[:limit, at]
        # As text, a time keeps its nanoseconds and is converted all at once.
        values = series.astype(str) if series.dtype.kind == "M" else series
        if series.dtype.kind == "m":
            values = series.dt.total_seconds()
        return list(values.astype(object).where(series.notna(), None).tolist())

    return read_columns(list(map(str, frame.columns)), column, options)


def _read_polars(frame: Any, options: ReadOptions) -> Traces:
    from minfsm.formats.logs import read_columns

    def column(at: int, limit: int | None) -> Sequence[Any]:
        series = frame.to_series(at)[:limit]
        return list((series.to_physical() if series.dtype.is_temporal() else series).to_list())

    return read_columns(list(frame.columns), column, options)

"""Measurements of minfsm, alone and beside its peers: `python -m benchmarks.NAME --help`."""

"""Traces, the prefix tree, machines and results: what every other layer shares."""

"""Schedules the engines, replays what they find, and alone declares a machine minimal."""

"""Compile the hot modules with mypyc. A module is hot if it uses native integers."""

import os
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

hot_modules = sorted(
    path.as_posix()
    for path in Path("src").rglob("*.py")
    if "\nfrom mypy_extensions import" in path.read_text(encoding="utf-8")
)
# Optional dependencies are absent while building, so only the hot modules are checked.
mypy_flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
extensions = mypycify([*mypy_flags, *hot_modules], group_name="minfsm.compiled", debug_level="0")
for extension in extensions:
    # Without a C compiler the same source runs interpreted; release wheels must be compiled.
    extension.optional = not (os.environ.get("CIBUILDWHEEL") or os.environ.get("MINFSM_COMPILE"))

setup(ext_modules=extensions)

"""Each engine narrows the bounds of a `Task`. None imports another."""

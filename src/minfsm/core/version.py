"""The package's version, kept where it can be read without package metadata, which is slow."""

VERSION = "0.1.0"

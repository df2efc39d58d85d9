"""The command line."""

from wordassoc.cli.verbs import main, submit

__all__ = ["main", "submit"]

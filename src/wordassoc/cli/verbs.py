"""The verbs. Each imports its command when it runs, so that --help and errors come at once."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

import wordassoc
from wordassoc.cli.harness import inputs_or_stdin, run_group, verb
from wordassoc.options import ChiwordOptions, RankOptions

inputs_argument = click.argument("inputs", nargs=-1, metavar="INPUT...")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(wordassoc.__version__)
def cli() -> None:
    """Find related words in word lists, logs, tables and text."""


def main(arguments: Sequence[str] | None = None) -> None:
    run_group(cli, arguments, {})


def submit(name: str) -> None:
    """Run a verb from a script that spark-submit started."""
    run_group(cli, [name, *sys.argv[1:]], {"engine": "spark"})


def _printer(form: str | None) -> Callable[[Any], None]:
    from wordassoc.writers.terminal import print_tables

    return lambda rows: print_tables(rows.tables(), rows.schema, form)


@verb(cli, RankOptions)
@inputs_argument
def rank(inputs: Sequence[str], options: RankOptions) -> None:
    """List each word's related words.

    INPUT is files, folders, globs, - for standard input, a database URL, or a store.

    Measures: count, chi2, pmi, npmi, llr, t, z, jaccard, dice, logdice, simpson, cosine, lift,
    confidence, relatedness.
    """
    from wordassoc.commands.rank import rank

    rank(inputs_or_stdin(inputs, options), options, _printer(options.format))


@verb(cli, ChiwordOptions)
@inputs_argument
def chiword(inputs: Sequence[str], options: ChiwordOptions) -> None:
    """Score every pair as chiword.pl does, and print the same lines."""
    from wordassoc.commands.rank import chiword
    from wordassoc.writers.terminal import print_blocks
    from wordassoc.writers.text import chiword_lines

    def print_lines(rows: Any) -> None:
        print_blocks(chiword_lines(rows.tables()))

    receive = _printer(options.format) if options.format else print_lines
    chiword(inputs_or_stdin(inputs, options), options, receive)

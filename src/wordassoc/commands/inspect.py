"""inspect: how an input would be read, and a command that reads it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wordassoc.commands.inputs import list_input
from wordassoc.commands.run import Run
from wordassoc.errors import UnclearError, WordassocError, redacted
from wordassoc.explore.inspection import Inspection
from wordassoc.options.commands import InspectOptions
from wordassoc.readers.folders import folder_values
from wordassoc.readers.frames import Sketch
from wordassoc.readers.opening import SEE_INSPECT, initial_plan, paths_in, plan_source
from wordassoc.readers.preview import first_documents
from wordassoc.readers.source import Source
from wordassoc.settings import command_line

_DOCUMENTS, _EXAMPLES = 5, 3


def inspect(documents: Any, options: InspectOptions) -> Inspection:
    """Where `rank` would refuse to guess, this takes the likeliest options and says so."""
    paths, guessed = paths_in(documents), dict[str, Any]()
    with Run(options, documents) as run:
        listed = list_input(run, documents)
        while True:
            chosen = replace(options, **guessed)
            try:
                source = plan_source(replace(listed, plan=initial_plan(chosen)))
                break
            except WordassocError as error:
                offered = error.options if isinstance(error, UnclearError) else {}
                if offered.items() <= guessed.items():
                    raise WordassocError(str(error).partition(SEE_INSPECT)[0]) from None
                guessed |= offered
        sketch = source.sample[0].sketch() if source.sample else Sketch("empty", None, [])
        return Inspection(
            dict(_plan_lines(source, sketch)),
            (_examples(sketch) if source.plan.file_columns else {}) | _folder_examples(source),
            first_documents(source, _DOCUMENTS),
            guessed,
            command_line(["rank", *map(redacted, paths or ["INPUT"])], chosen),
        )


def _plan_lines(source: Source, sketch: Sketch) -> Iterator[tuple[str, str]]:
    plan, options = source.plan, source.plan.options
    yield "format", sketch.format
    yield "encoding", options.encoding
    keys = " and ".join(options.doc_column)
    visit = f", with no pause over {options.session_gap}" * bool(options.session_gap)
    row = "each row" if plan.columns else "each line"
    yield "a document", f"the rows with one {keys}{visit}" if keys else row
    if plan.word_columns:
        yield "words from", ", ".join(plan.word_columns)
    if options.tokenize:
        yield "text", f"cut by --tokenize {options.tokenize}"
    if plan.folder_columns:
        yield "from folders", ", ".join(sorted(plan.folder_columns))
    if plan.uses_times:
        yield "times", f"{plan.time_format or 'told by their spelling'}, in {options.timezone}"
    for note in source.notes:
        name, colon, text = note.partition(": ")
        yield (name, text) if colon else ("files" if "files" in note else "words", note)


def _examples(sketch: Sketch) -> dict[str, list[str]]:
    cells = list(zip(*sketch.rows, strict=False))
    return {
        name: list(dict.fromkeys(filter(None, cells[number] if cells else ())))[:_EXAMPLES]
        for number, name in enumerate(sketch.header or ())
    }


def _folder_examples(source: Source) -> dict[str, list[str]]:
    found = defaultdict[str, dict[str, None]](dict)
    for piece in source.pieces:
        for key, value in folder_values(getattr(piece, "path", "")).items():
            found[key][value] = None
    return {key: list(values)[:_EXAMPLES] for key, values in found.items()}

"""kwic: the original sentences that hold a word, or two, each with its place."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.commands.delivery import Receiver, deliver, held
from wordassoc.commands.people import with_min_users
from wordassoc.commands.run import Run
from wordassoc.commands.sentences import open_text, sentences
from wordassoc.commands.tagged import check_unused
from wordassoc.core.documents import Documents, Dropped
from wordassoc.core.measures import count
from wordassoc.core.ranking import Ranking
from wordassoc.engines.base import Rows, note_dropped
from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import Mask, run_sums, strings, to_arrow
from wordassoc.options.commands import KwicOptions
from wordassoc.readers.places import check_bad_lines
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.quoting import Quote
from wordassoc.readers.source import Source
from wordassoc.readers.spelling import Spelling


def kwic(documents: Any, queries: Sequence[str], options: KwicOptions, receive: Receiver) -> Any:
    """Columns: file, row, the group if there are any, sentence, and then those to be shown."""
    with Run(options, documents) as run:
        source = open_text(run, documents, options.show_column)
        check_unused("kwic", source, "window", "label_column", "min_idf")
        with_min_users(Ranking(count, {}, 0, 1), run, source)  # which needs people to count
        if source.plan.knows_people and not options.min_users:
            raise WordassocError(
                "these sentences are what known people wrote. To see them, give --min-users with "
                "the fewest people who must have used the words, or --min-users 1 for no limit"
            )
        compute = partial(_sentence_rows, run, source, queries, options)
        return deliver(run, "kwic", compute, source.roots, receive)


def _sentence_rows(run: Run, source: Source, queries: Sequence[str], options: KwicOptions) -> Rows:
    plan, least = source.plan, options.min_users or 1
    wanted = [_spellings(query, plan) for query in queries]
    negations = _negations(wanted, plan) if least == 1 else []
    quotes, dropped, met = list[Quote](), Dropped(), set[str]()
    people = defaultdict[str | None, set[str]](set)  # of each group
    with run.summary.stage("finding sentences"):
        for batch in sentences(run, source):
            run.summary.documents += len(np.unique(batch.document_of)) * (not options.doc_column)
            dropped += batch.rows.dropped
            check_bad_lines(dropped, options.max_bad_lines)
            met |= {word for word in negations if _holding(batch.words, [word]).any()}
            holds = [
                np.logical_or.reduce([_holding(batch.words, each) for each in spellings])
                for spellings in wanted
            ]
            chosen = np.flatnonzero(np.logical_and.reduce(holds))
            found = list(map(batch.quote, chosen.tolist()))
            quotes += found
            if least > 1 and (ids := batch.rows.users or batch.rows.keys):
                for quote, person in zip(found, ids[batch.row_of[chosen]].text(), strict=True):
                    people[quote.group] |= {person.as_py()} - {""}
            elif 0 < options.top <= len(quotes) and not options.dedupe:
                break
        else:
            check_bad_lines(dropped, options.max_bad_lines, whole=True)
    note_dropped(dropped, run.summary)
    quotes = [quote for quote in quotes if least == 1 or len(people[quote.group]) >= least]
    if options.dedupe:
        firsts = {(quote.group, quote.text): quote for quote in reversed(quotes)}
        quotes = [quote for quote in quotes if firsts[quote.group, quote.text] is quote]
    for word in sorted(met):
        run.summary.warn(f"{word!r} occurs too. It is another word, with its own sentences")
    named = " and ".join(map(repr, queries))
    reason = f"no sentence holds {named}"
    reason += f", or fewer people wrote one than --min-users {least}" * (least > 1)
    for query, spellings in zip(queries, wanted, strict=True):
        if plan.tokenizer and len(spellings) < 2:  # it was cut into nothing
            reason = f"{query!r} is not a word that is counted, and only those can be found"
            reason += ". --pos chooses their kinds" * (options.tokenize == "ja")
    return held(run, _table(quotes[: options.top or None], options), reason)


def _spellings(query: str, plan: ReadPlan) -> list[list[str]]:
    """The word as a result spells it, and the run of words that it would be in a text."""
    spelling = Spelling.of(plan)
    word = spelling.word(query)
    cut = plan.tokenizer.words_of_entries([word])[0] if plan.tokenizer else []
    return [each for each in ([word], list(map(spelling.word, cut))) if each]


def _negations(wanted: list[list[list[str]]], plan: ReadPlan) -> list[str]:
    """They are other words, which a reader might not think to ask for."""
    lasts = {words[-1] for spellings in wanted for words in spellings}
    return [kin for word in lasts for kin in plan.tokenizer.kin(word)[1:]] if plan.tokenizer else []


def _holding(texts: Documents, run: Sequence[str]) -> Mask:
    """Which hold these words, one after another."""
    ids = pc.index_in(strings(run), value_set=texts.tokens.values).fill_null(-1).to_pylist()
    starts = np.repeat(texts.offsets[1:], texts.lengths) - np.arange(len(texts.tokens)) >= len(run)
    for shift, word in enumerate(ids):
        starts &= np.roll(texts.tokens.ids, -shift) == word
    return run_sums(starts, texts.offsets) > 0


def _table(quotes: list[Quote], options: KwicOptions) -> pa.Table:
    def texts(cells: list[Any]) -> pa.Array:
        return strings(cells).cast(pa.string())

    columns = {
        "file": texts([quote.file.encode(errors="replace").decode() for quote in quotes]),
        "row": to_arrow(np.array([quote.row for quote in quotes], np.int64)),
        **({"group": texts([quote.group for quote in quotes])} if options.group_column else {}),
        "sentence": texts([quote.text for quote in quotes]),
    }
    for name in options.show_column:
        title = f"input_{name}" if name.lower() in columns else name
        columns[title] = texts([quote.columns[name] for quote in quotes])
    return pa.table(columns)

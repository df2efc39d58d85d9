"""words: every word, with the documents that hold it and the times that it occurs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc.commands.delivery import Receiver, deliver, held
from wordassoc.commands.inputs import open_counting
from wordassoc.commands.people import with_min_users
from wordassoc.commands.rank import facts_of
from wordassoc.commands.run import Run
from wordassoc.commands.tagged import check_unused, tagged, words_by_tag
from wordassoc.core.documents import Documents
from wordassoc.core.measures import count
from wordassoc.core.pairings.documents import InDocuments
from wordassoc.core.ranking import Ranking, text_columns
from wordassoc.core.tagging import tagged_alike
from wordassoc.core.tally import Tally, tally_words
from wordassoc.core.terms import with_groups_marked
from wordassoc.engines.base import Rows
from wordassoc.engines.documents import documents_of
from wordassoc.kernels.arrays import to_arrow
from wordassoc.options.commands import RankOptions, WordsOptions
from wordassoc.pipeline import Counting


def words(documents: Any, options: WordsOptions, receive: Receiver) -> Any:
    """Columns: word, documents and occurrences, after `group` if there are groups."""
    least = options.min_count or 1
    with Run(options, documents) as run:
        counting = open_counting(run, documents, least)
        check_unused("words", counting.source, "window", "related_column")
        # Rare words are listed here, but one person's own words must stay as hidden as in `rank`.
        usual = Ranking(count, {}, options.top, options.min_count or RankOptions.min_count, True)
        ranking = replace(with_min_users(usual, run, counting.source), min_count=least)
        facts = facts_of(counting) | {"options": {"min_users": ranking.min_users}}
        compute = partial(_word_rows, run, counting, ranking)
        return deliver(run, "words", compute, counting.source.roots, receive, facts)


def _word_rows(run: Run, counting: Counting, ranking: Ranking) -> Rows:
    alike = tagged(counting, tagged_alike, groups=counting.pairing.has_groups)
    pairs, _, vocabulary = words_by_tag(run, alike, ranking)
    run.summary.pairs = {}
    columns = text_columns(pairs.mirrored(), vocabulary)
    columns = {name: column for name, column in columns.items() if "related" not in name}

    tally, occurrences = _occurrences(run, counting), np.zeros(len(vocabulary) + 1, np.int64)
    occurrences[vocabulary.ids_of(tally.terms)] = tally.counts[:, 0]  # -1 goes to the spare place
    columns |= {
        "documents": to_arrow(pairs.count),
        "occurrences": to_arrow(occurrences[pairs.related]),
    }
    reason = "no word is left. Lower --min-count or --min-users, or hide fewer words"
    return held(run, pa.table(columns), reason)


def _occurrences(run: Run, counting: Counting) -> Tally:
    """The input is read as for a window, so that a document keeps its repeats."""
    source, options = counting.source, counting.source.plan.options
    times = options.time_column if options.session_gap else ()
    plan = replace(source.plan, options=replace(options, window=1, time_column=times))
    source, pairing = replace(source, plan=plan), InDocuments()

    def not_too_long(batch: Documents) -> Documents:
        return batch.take(np.flatnonzero(batch.tidied().lengths <= options.max_words))

    documents = documents_of(run.engine, source, run.engine.rows(source)).map(not_too_long)
    tally = partial(tally_words, pairing=pairing)
    return run.engine.count_words(documents.map(with_groups_marked), tally, lambda all_: all_)[1]

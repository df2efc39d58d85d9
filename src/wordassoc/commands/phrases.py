"""phrases: runs of adjacent words that act as one, for --phrases to keep whole."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc.commands.delivery import Receiver, deliver, held
from wordassoc.commands.inputs import counting_of, open_input
from wordassoc.commands.occurrences import occurrences
from wordassoc.commands.people import with_min_users
from wordassoc.commands.run import Run
from wordassoc.commands.tagged import check_unused, tagged, words_by_tag
from wordassoc.core.measures import count
from wordassoc.core.phrases import phrase_scores, words_of_run
from wordassoc.core.ranking import Ranking
from wordassoc.core.tagging import tagged_alike
from wordassoc.core.vocabulary import WordFilter
from wordassoc.engines.base import Rows, note_dropped
from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import strings, to_arrow
from wordassoc.options.commands import PhrasesOptions
from wordassoc.pipeline import Counting
from wordassoc.readers.places import check_bad_lines
from wordassoc.readers.recutting import Runs
from wordassoc.readers.source import Source

_UNUSED = (
    "window", "related_column", "group_column", "label_column", "flag_columns", "synonyms",
    "min_idf", "skip_long",
)  # fmt: skip


def phrases(documents: Any, options: PhrasesOptions, receive: Receiver) -> Any:
    """Columns: phrase, count and score."""
    if not options.tokenize:
        raise WordassocError("phrases are found in raw text: give --tokenize words, en or ja")
    with Run(options, documents) as run:
        source = open_input(run, documents)
        check_unused("phrases", source, *_UNUSED)
        ranking = with_min_users(Ranking(count, {}, 0, options.min_count, True), run, source)
        compute = partial(_phrase_rows, run, source, ranking, options)
        facts = {"options": {"min_users": ranking.min_users}}
        return deliver(run, "phrases", compute, source.roots, receive, facts)


def _phrase_rows(run: Run, source: Source, ranking: Ranking, options: PhrasesOptions) -> Rows:
    tokenizer, summary = source.plan.tokenizer, run.summary
    assert tokenizer
    unlimited = replace(source.plan.options, max_words=10**7)  # no pairs of runs are counted
    runs = replace(
        source, plan=replace(source.plan, options=unlimited, tokenizer=Runs(own=tokenizer))
    )
    counting = counting_of(runs, options.min_count)
    tally = occurrences(run, counting)
    check_bad_lines(tally.totals.dropped, options.max_bad_lines, whole=True)
    counts = dict(zip(tally.terms.to_pylist(), tally.counts[:, 0].tolist(), strict=True))
    with summary.stage("scoring phrases"):
        scores = phrase_scores(counts)
    if ranking.counts_people:
        public = _of_enough_people(run, counting, ranking)
        scores = {each: score for each, score in scores.items() if each in public}
    else:
        note_dropped(tally.totals.dropped, summary)
        summary.N = summary.documents = tally.totals.documents

    found, hidden = dict[str, str](), counting.word_filter.stopwords
    for each in sorted(scores, key=lambda each: (-float(f"{scores[each]:.9e}"), each)):
        words = words_of_run(each)
        if scores[each] >= options.min_score and not {words[0], words[-1]} & hidden:
            found.setdefault(tokenizer.phrase(words), each)  # it may have been cut in two ways
    listed = list(found)[: options.top or None]
    columns = {
        "phrase": strings(listed).cast(pa.string()),
        "count": to_arrow(np.array([counts[found[phrase]] for phrase in listed], np.int64)),
        "score": to_arrow(np.array([scores[found[phrase]] for phrase in listed], np.float64)),
    }
    reason = "no words stand side by side often enough. Lower --min-count or --min-score"
    return held(run, pa.table(columns), reason + ", or --min-users" * ranking.counts_people)


def _of_enough_people(run: Run, counting: Counting, ranking: Ranking) -> set[str]:
    """A run may have enough occurrences in fewer documents, so any number of those will do."""
    alike = tagged(replace(counting, word_filter=WordFilter()), tagged_alike, groups=False)
    pairs, _, vocabulary = words_by_tag(run, alike, replace(ranking, min_count=1))
    run.summary.words, run.summary.pairs = 0, {}
    return set(vocabulary.words.take(to_arrow(pairs.related)).to_pylist())

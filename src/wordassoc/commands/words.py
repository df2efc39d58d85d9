"""words: every word, with the documents that hold it and the times that it occurs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc import pipeline
from wordassoc.core.ranking import text_columns
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.base import ResultRows
from wordassoc.engines.pinning import pinned
from wordassoc.errors import WordassocError
from wordassoc.jobs.inputs import check_unused, open_source
from wordassoc.jobs.planning import build_job, by_count
from wordassoc.jobs.run import Run
from wordassoc.jobs.spellings import count_forms, has_spellings, most_frequent
from wordassoc.jobs.words import count_occurrences, in_one_list
from wordassoc.kernels.arrays import Int32s, Int64s, strings, to_arrow
from wordassoc.options.commands import WordsOptions
from wordassoc.options.reading import InputOptions
from wordassoc.pipeline import Job
from wordassoc.publishing.delivery import Receiver, deliver_job, held
from wordassoc.readers.source import Source
from wordassoc.readers.words.lexicons import built_in_stopwords
from wordassoc.readers.words.tokenizer_wrappers import KEPT, WithDropped


def words(documents: Any, options: WordsOptions, receive: Receiver) -> Any:
    """Deliver the columns group (if any), word, documents, occurrences, pos and spelling."""
    with Run(options, documents) as run:
        source = open_source(run, documents)
        check_unused("words", source, "window", "related_column")
        if options.dropped and not has_spellings(source):
            raise WordassocError("--dropped needs raw text, read with --tokenize; a store has none")
        job = build_job(run, source, by_count(options.min_count or 1, options.top))
        return deliver_job(run, "words", job, _dropped_rows if options.dropped else _rows, receive)


def _rows(run: Run, job: Job) -> ResultRows:
    reason = "no word is left. Lower --min-count or --min-users, or hide fewer words"
    return held(run, _word_table(run, job), reason)


def _word_table(run: Run, job: Job) -> pa.Table:
    job = replace(job, source=pinned(run.engine, job.source))  # occurrences take another reading
    tagged = in_one_list(job)
    corpus = pipeline.read_corpus(run.engine, tagged)
    pairs = pipeline.top_k(run.engine, corpus, tagged)[0].mirrored()
    run.summary.pairs = {}  # they are pairs of a word and a tag, which mean nothing to the user
    texts = text_columns(pairs, corpus.vocabulary)
    columns = {name: column for name, column in texts.items() if "related" not in name}
    columns["documents"] = to_arrow(pairs.count)
    return pa.table(columns | _occurrences(run, job.source, corpus.vocabulary, pairs.word))


def _occurrences(
    run: Run, source: Source, vocabulary: Vocabulary, listed: Int32s
) -> dict[str, pa.Array]:
    """Return how often each listed word occurs and, in raw text, how it is usually written."""

    def sums(terms: pa.Array, counts: Int64s) -> pa.Array:
        total = np.zeros(len(vocabulary) + 1, np.int64)
        np.add.at(total, vocabulary.ids_of(terms), counts)  # an id of -1 goes to the spare entry
        return to_arrow(total[listed])

    options = source.plan.options
    forms = count_forms(run, source) if has_spellings(source) else None
    # These compare documents by their words, and spellings would tell equal ones apart.
    compares = options.dedupe or options.event_column or options.skip_long
    if forms and not (compares or source.plan.grouping.knows_people):
        columns = {"occurrences": sums(forms.terms, forms.counts)}
    else:
        found = count_occurrences(run, source)
        columns = {"occurrences": sums(found.terms, found.tokens)}
    if not forms:
        return columns
    kinds = {"pos": forms.pos} if options.tokenize == "ja" else {}
    for name, values in (kinds | {"spelling": forms.spellings}).items():
        terms, usual = most_frequent(forms.terms, values, forms.counts)
        rows = np.full(len(vocabulary) + 1, len(terms))
        rows[vocabulary.ids_of(terms)] = np.arange(len(terms))
        usual = pa.concat_arrays([usual, strings([""])])
        columns[name] = usual.take(to_arrow(rows[listed])).cast(pa.string())
    return columns


def _dropped_rows(run: Run, job: Job) -> ResultRows:
    """Return the words that the tokenizer or a stop list takes out, each with its reason."""
    plan, stopwords = job.source.plan, job.word_filter.stopwords
    assert plan.tokenizer
    tokenizer = WithDropped(own=plan.tokenizer, synonyms=plan.synonyms, stopwords=stopwords)
    everything = replace(
        job,
        source=replace(job.source, plan=replace(plan, tokenizer=tokenizer)),
        word_filter=replace(job.word_filter, stopwords=frozenset(), min_idf=None),
        ranking=replace(job.ranking, top=0),
    )
    rows = _word_table(run, everything)
    run.summary.words = 0  # it would count some words twice
    rows = rows.filter(pc.invert(pc.starts_with(rows["word"], KEPT)))
    if job.ranking.top and len(rows):
        groups = rows["group"].to_pylist() if plan.options.group_column else [""] * len(rows)
        _, firsts, ids = np.unique(groups, return_index=True, return_inverse=True)
        rows = rows.filter(to_arrow(np.arange(len(rows)) - firsts[ids] < job.ranking.top))
    parts = rows["pos"].to_pylist() if "pos" in rows.column_names else [""] * len(rows)
    why = partial(_reason, plan.options, built_in_stopwords(plan.options), stopwords)
    reasons = strings(list(map(why, rows["word"].to_pylist(), parts))).cast(pa.string())
    return held(run, rows.append_column("reason", reasons), "no word was dropped")


def _reason(
    options: InputOptions, built_in: frozenset[str], stopwords: frozenset[str], word: str, pos: str
) -> str:
    from wordassoc.text.japanese import ALL_POS, parts_of_speech

    if word in stopwords:
        return "built-in stop word" if word in built_in else "in --stopwords"
    if pos in ALL_POS and pos not in parts_of_speech(options.pos):
        return "not in --pos"
    return "bare number" if word[0].isdigit() else "grammar"

"""evaluate: how well each measure's lists predict documents that they were not made from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc import pipeline
from wordassoc.core.documents import Documents, Records
from wordassoc.core.evaluation import Marks, Mean, Questions, merged, questions_of
from wordassoc.core.grouping import route_by_content
from wordassoc.core.measures import MEASURES
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, result_rows, top_pairs
from wordassoc.core.recommending import Recommender
from wordassoc.core.terms import Terms, are_related, with_groups_marked, without_kinds
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.base import Corpus, ResultRows
from wordassoc.engines.batches import Batches
from wordassoc.engines.documents import documents_of
from wordassoc.engines.holding_out import divide
from wordassoc.engines.shuffling import shuffled_by
from wordassoc.errors import WordassocError
from wordassoc.explore.suggesting import SUMMED
from wordassoc.jobs.inputs import open_source
from wordassoc.jobs.planning import build_job, by_count, plan_ranking
from wordassoc.jobs.run import Run
from wordassoc.kernels.arrays import strings, to_arrow
from wordassoc.kernels.dictionary import DictColumn
from wordassoc.options.commands import EvaluateOptions
from wordassoc.options.running import ScoreOptions
from wordassoc.pipeline import Job
from wordassoc.printable import counted
from wordassoc.publishing.delivery import Receiver, deliver_job, held
from wordassoc.settings import shared_options

_ALWAYS_COMPARED = {"popular", SUMMED}
_FEWEST_TO_JUDGE = 30  # samples; with fewer, an interval is itself a guess


@dataclass(frozen=True)
class _Outcome:
    """How one method did, given half of each document and given one word of it."""

    half: Marks
    one_word: Marks

    def __add__(self, other: "_Outcome") -> "_Outcome":
        return _Outcome(self.half + other.half, self.one_word + other.one_word)

    def figures(self, vocabulary_size: int) -> dict[str, float]:
        low, high = self.half.ndcg.interval()
        one_word_low, one_word_high = self.one_word.ndcg.interval()
        return {
            "recall": self.half.recall.value,
            "ndcg": self.half.ndcg.value,
            "ndcg_low": low,
            "ndcg_high": high,
            "coverage": self.half.is_suggested.sum() / vocabulary_size,
            "one_word_recall": self.one_word.recall.value,
            "one_word_ndcg": self.one_word.ndcg.value,
            "one_word_low": one_word_low,
            "one_word_high": one_word_high,
        }


def evaluate(documents: Any, options: EvaluateOptions, receive: Receiver) -> Any:
    """Deliver a row for each method, from the highest NDCG. The summary's notes say who wins."""
    rankings = _rankings(options)
    with Run(options, documents) as run:
        source = open_source(run, documents, times=True)
        if source.without_ids:
            raise WordassocError(
                f"store format 1 kept {', '.join(sorted(source.without_ids))} as finished "
                "documents, which cannot be held out. Add each again with --period"
            )
        reading = source.plan.options
        if not rankings and (reading.window or reading.related_column):
            raise WordassocError(
                "direct cannot use the pairs of --window or --related-column, so nothing is left "
                "to evaluate: name other --measures"
            )
        # One count serves every measure, so it must count people if any of them needs to.
        scores = {name: ranking.by for name, ranking in rankings.items()}
        job = build_job(run, source, replace(by_count(options.min_count), scores=scores))
        compute = partial(_evaluation, options=options, rankings=rankings)
        return deliver_job(run, "evaluate", job, compute, receive)


def _rankings(options: EvaluateOptions) -> dict[str, Ranking]:
    """Return the ranking that `rank --by` would use for each measure, other than `direct`."""
    asked = [name for names in options.measures for name in names.split(",") if name.strip()]
    formulas = [text.partition("=")[0] for text in options.formula]
    for name in formulas:
        if name.strip().casefold() in _ALWAYS_COMPARED:
            raise WordassocError(f"--formula: the name {name.strip()!r} is taken; choose another")
    names = dict.fromkeys(name.strip().casefold() for name in [*(asked or MEASURES), *formulas])
    return {name: _ranking(options, name) for name in names if name not in _ALWAYS_COMPARED}


def _ranking(options: EvaluateOptions, name: str, **changes: Any) -> Ranking:
    scoring = shared_options(options, ScoreOptions, by=name, top=None, measures=(), **changes)
    return plan_ranking(scoring, always=(), may_regress=True)


def _evaluation(
    run: Run, job: Job, options: EvaluateOptions, rankings: Mapping[str, Ranking]
) -> ResultRows:
    engine, summary = run.engine, run.summary
    division = divide(engine, job.source)
    questions = _questions(run, job, division.held_out)
    # A hash sends equal documents to the same part, so together they are only one sample.
    are_independent = division.since is not None
    sizes = questions.map(lambda both: (len(both[0].given), both[0].given.weights_or_ones().sum()))
    distinct, documents = map(int, np.sum([(0, 0), *sizes.collect()], axis=0))
    corpus = pipeline.read_corpus(engine, job, division.training)
    popular = _popular(corpus.vocabulary)
    _check_enough(documents if are_independent else distinct, len(popular.popular), job)

    def outcome_of(recommender: Recommender) -> _Outcome:
        shared, top = engine.broadcast(recommender), options.top
        marked = partial(Marks.of, top=top, are_independent=are_independent)
        with summary.stage("predicting"):
            return questions.map(
                lambda both: _Outcome(*(marked(shared.value, each) for each in both))
            ).total()

    outcomes = {"popular": outcome_of(popular)}
    for name, recommender in _recommenders(run, job, corpus, rankings):
        outcomes[name] = outcome_of(recommender)
    if job.pairing.has_kinds or job.source.plan.options.window:
        summary.notes.append("direct is left out, since it cannot use this kind of pair")
    else:
        ranking = _ranking(options, SUMMED, formula=())
        outcomes[SUMMED] = outcome_of(
            _direct(run, replace(job, ranking=ranking), division.training)
        )

    order = sorted(outcomes, key=lambda name: (-round(outcomes[name].half.ndcg.value, 10), name))
    repeats = ""
    if not are_independent and distinct < documents:
        repeats = f"; equal ones count once in the intervals, which leaves {distinct:,}"
    summary.notes += [
        f"predicted {counted(documents, 'documents')}, held out {_how(division.since)}{repeats}",
        "given several words, " + _verdict({name: outcomes[name].half.ndcg for name in order}),
        "given one word, " + _verdict({name: outcomes[name].one_word.ndcg for name in order}),
    ]
    figures = [outcomes[name].figures(len(popular.popular)) for name in order]
    columns = {key: to_arrow(np.array([row[key] for row in figures])) for key in figures[0]}
    return held(run, pa.table({"method": strings(order).cast(pa.string()), **columns}), "")


def _questions(run: Run, job: Job, rows: Batches[Records]) -> Batches[tuple[Questions, Questions]]:
    """Turn the held-out rows into questions, one for each set of equal documents."""
    engine, word_filter, has_kinds = run.engine, job.word_filter, job.pairing.has_kinds
    has_groups = job.pairing.has_groups

    def asked(batch: Documents) -> tuple[Questions, Questions]:
        batch = merged(batch)
        if not has_kinds:
            return questions_of(batch, None)
        is_item = are_related(batch.tokens.values, has_groups=has_groups)
        half, one_word = questions_of(batch, is_item)
        return _with_plain_items(half, has_groups), _with_plain_items(one_word, has_groups)

    with run.summary.stage("holding out"):
        documents = documents_of(engine, job.source, rows)
        terms = documents.map(partial(_listable_terms, word_filter, has_kinds))
        count = engine.partitions(job.source.size)
        return shuffled_by(terms, route_by_content, count).map(asked).persist()


def _listable_terms(word_filter: WordFilter, has_kinds: bool, batch: Documents) -> Documents:
    """Return each document's distinct terms, without the stop words and the blocked ones."""
    words = batch.tokens.values
    terms = Terms.of(words, has_groups=False, has_kinds=has_kinds)
    unbounded = np.full(len(words), np.inf)
    is_hidden = np.any(list(word_filter.hides(terms, unbounded, unbounded).values()), axis=0)
    places = np.where(is_hidden, len(words), np.arange(len(words)))
    blanked = pa.concat_arrays([words, strings([""])]).take(to_arrow(places))
    return with_groups_marked(replace(batch.respelled(blanked), users=None).deduplicated())


def _with_plain_items(questions: Questions, has_groups: bool) -> Questions:
    """Spell the hidden items as a result does, without the mark of their kind."""
    tokens = questions.hidden.tokens
    plain = DictColumn(without_kinds(tokens.values, has_groups=has_groups), tokens.ids)
    return replace(questions, hidden=replace(questions.hidden, tokens=plain))


def _check_enough(samples: int, words: int, job: Job) -> None:
    if samples < 2:
        needed = "a word and a related item" if job.pairing.has_kinds else "two different words"
        raise WordassocError(
            f"too little to evaluate: under two held-out documents have {needed}. If the input is "
            "large, is --sep, or the document column, right?"
        )
    if not words:
        raise WordassocError(
            f"no word can be listed: none is in {job.ranking.min_count} or more of the training "
            "documents. Lower --min-count, or hide fewer words"
        )


def _popular(vocabulary: Vocabulary) -> Recommender:
    has_groups, size = vocabulary.pairing.has_groups, vocabulary.rows
    terms = vocabulary.index.view()[:size]
    if vocabulary.pairing.has_kinds:
        terms = without_kinds(terms, has_groups=has_groups)
    counts = vocabulary.plain.of_terms.related_count[:size].astype(np.int64)
    return Recommender.of_terms(terms, counts, has_groups=has_groups)


def _recommenders(
    run: Run, job: Job, corpus: Corpus, rankings: Mapping[str, Ranking]
) -> Iterator[tuple[str, Recommender]]:
    """Count the pairs once, and yield the recommender that each measure makes of them."""
    with run.summary.stage("counting pairs"):
        pairs = run.engine.hold(
            pipeline.count_pairs(run.engine, corpus, job),
            lambda some: sum(each.nbytes for each in vars(some).values() if each is not None),
            "the pairs that the measures share",
        )
    for name, ranking in rankings.items():
        yield name, _recommender(run, replace(job, ranking=ranking), corpus, pairs)


def _direct(run: Run, job: Job, training: Batches[Records]) -> Recommender:
    """Return the recommender of `direct`, which weighs documents and so has to count again."""
    summary = run.summary
    noted = summary.rows_in, summary.dropped, list(summary.bad_lines)
    corpus, pairs = pipeline.regress(run.engine, job, training)
    summary.rows_in, summary.dropped, summary.bad_lines = noted
    return _recommender(run, job, corpus, pairs)


def _recommender(run: Run, job: Job, corpus: Corpus, pairs: Batches[Pairs]) -> Recommender:
    """Return the recommender for the rows that `rank` would list."""
    ranking, vocabulary = job.ranking, corpus.vocabulary
    candidates = run.engine.shortlist(pairs, corpus, ranking)
    with run.summary.stage("ranking"):
        found = Pairs.concat([each.pairs for each in candidates.stream()])
        rows = result_rows(*top_pairs(found, vocabulary, ranking), vocabulary, ranking)
        summed = SUMMED if ranking.is_direct else None
        return Recommender.of(rows, summed=summed, has_kinds=job.pairing.has_kinds)


def _how(since: int | None) -> str:
    if since is None:
        return "by a hash of their words"
    moment = datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(microseconds=since)
    return f"from {moment:%Y-%m-%d %H:%M:%S} UTC on"


def _verdict(ndcg: Mapping[str, Mean]) -> str:
    """Name the best method, but only if its interval lies wholly above every other's."""
    best, *others = sorted(ndcg, key=lambda name: (-round(ndcg[name].value, 10), name))
    if ndcg[best].samples < _FEWEST_TO_JUDGE:
        return f"no winner: it takes {_FEWEST_TO_JUDGE} held-out documents to tell"
    low = ndcg[best].interval()[0]
    if rivals := [name for name in others if ndcg[name].interval()[1] >= low]:
        return f"no winner: the intervals overlap for {', '.join([best, *rivals])}"
    return f"{best} wins: its interval is above all the others"

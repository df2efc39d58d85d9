"""explain: why a pair is, or is not, listed. compare: one word's lists under several measures."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc.commands.people import with_min_users
from wordassoc.commands.rank import DEFAULT_TOP, plan_ranking
from wordassoc.commands.run import Run
from wordassoc.core.documents import Documents
from wordassoc.core.measures import MEASURES
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, score, table_of, top_pairs
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.base import note_vocabulary
from wordassoc.errors import WordassocError
from wordassoc.explore.explanation import Explanation
from wordassoc.explore.lookup import spelled, suggestions, tokenized
from wordassoc.explore.neighbourhood import holding, pairs_of, whole_list
from wordassoc.kernels.arrays import strings, to_arrow
from wordassoc.options.commands import CompareOptions, ExplainOptions
from wordassoc.options.running import ScoreOptions
from wordassoc.readers.source import Source
from wordassoc.settings import shared_options

DEFAULT_COMPARED = ("count", "pmi", "chi2", "relatedness")


@dataclass
class _Input:
    """The documents, with a vocabulary of every word and one of those that may be listed."""

    run: Run
    source: Source
    keep: WordFilter
    stratified: bool = False
    people: bool = False

    @cached_property
    def batches(self) -> list[Documents]:
        return self.run.local.documents(self.source, people=self.people)

    @cached_property
    def everything(self) -> Vocabulary:
        vocabulary = self.run.local.vocabulary(self.batches, WordFilter())
        note_vocabulary(vocabulary, self.source, self.run.summary)
        return vocabulary

    @cached_property
    def listed(self) -> Vocabulary:
        return self.run.local.vocabulary(self.batches, self.keep, stratified=self.stratified)

    def known(self, query: str) -> str:
        word, parts = (
            spelled(query, self.source.cleaning()),
            tokenized(query, self.source.cleaning()),
        )
        for form in [word, *parts] if len(parts) == 1 else [word]:
            if _id(self.everything, form) >= 0:
                return form
        # A near spelling could be one person's private word.
        near = "" if self.people else suggestions(word, self.everything.words)
        raise WordassocError(f"no document holds {word!r}{near}")

    def why_hidden(self, word: str) -> str | None:
        idf = math.log(self.everything.N / self.everything.counts[_id(self.everything, word)])
        if word in self.keep.stopwords:
            return f"{word!r} is in --stopwords"
        if self.keep.min_idf is not None and idf < self.keep.min_idf:
            return f"{word!r} has an idf of {idf:.3f}, under --min-idf {self.keep.min_idf:g}"
        return None


def explain(documents: Any, first: str, second: str, options: ExplainOptions) -> Explanation:
    ranking = plan_ranking(options)
    with Run(options, documents) as run:
        source, keep = run.open(documents, ranking.min_count)
        ranking = with_min_users(ranking, options, run.summary, source)
        given = _Input(run, source, keep, ranking.fdr is not None, ranking.counts_people)
        a, b, vocabulary = given.known(first), given.known(second), given.everything
        if a == b:
            raise WordassocError(f"{first!r} and {second!r} are the same word once cleaned")
        both = list(holding(holding(given.batches, a), b))
        count = sum(int(batch.weights_or_ones().sum()) for batch in both)
        ids = vocabulary.ids_of(strings([a, b]))
        met = pairs_of(both, a, vocabulary)
        people = int(met.users[met.related == ids[1]].sum()) if met.users is not None else 0
        pair = Pairs(ids[:1], ids[1:], np.array([count]), np.array([people]))
        table = table_of(pair, vocabulary)
        expected = float(table.expected[0])

        rule = given.why_hidden(a) or given.why_hidden(b)
        if not rule and count < ranking.min_count:
            rule = (
                f"they share {count:,} document{'s' * (count != 1)}, "
                f"under --min-count {ranking.min_count}"
            )
        if not rule and not ranking.keep_negative and table.surplus[0] <= 0:
            rule = (
                f"their count of {count:,} is not above the expected {expected:.3f}; "
                "--keep-negative lists such pairs"
            )
        if not rule and ranking.min_users > max(people, 1):
            who = "1 person" if people == 1 else f"{people:,} people"
            rule = f"they come from {who}, under --min-users {ranking.min_users}"
        rank, verdicts = (
            (None, [f"not listed: {rule}"]) if rule else _places(given, a, b, ranking, options.by)
        )

        shown = 3 * (ranking.min_users == 1) if options.examples is None else options.examples
        examples = [words for batch in both for words in batch.word_lists()[:shown].to_pylist()]
        measures = {
            name: float(measure(table)[0]) + 0.0
            for name, measure in (MEASURES | dict(ranking.scores)).items()
        }
        a_count, b_count = vocabulary.counts[ids].tolist()
        return Explanation(
            a,
            b,
            count,
            a_count,
            b_count,
            vocabulary.N,
            expected,
            measures,
            rank,
            verdicts,
            examples[:shown],
        )


def compare(documents: Any, query: str, options: CompareOptions) -> pa.Table:
    """A row for each rank, and for each measure its word and score at that rank."""
    names = [name for names in options.measures for name in names.split(",") if name.strip()]
    formulas = [text.partition("=")[0] for text in options.formula]
    rankings = {
        name.strip(): plan_ranking(shared_options(options, ScoreOptions, by=name))
        for name in [*(names or DEFAULT_COMPARED), *formulas]
    }
    with Run(options, documents) as run:
        source, keep = run.open(documents, options.min_count)
        rankings = {n: with_min_users(r, options, run.summary, source) for n, r in rankings.items()}
        given = _Input(run, source, keep, people=any(r.counts_people for r in rankings.values()))
        word, vocabulary = given.known(query), given.listed
        pairs = (
            pairs_of(given.batches, word, vocabulary)
            if _id(vocabulary, word) >= 0
            else Pairs.concat([])
        )
        top, columns = DEFAULT_TOP if options.top is None else options.top, {}
        for name, ranking in rankings.items():
            best = whole_list(pairs, vocabulary, ranking)[: top or None]
            columns["rank"] = to_arrow(np.arange(1, len(best) + 1))
            columns[f"by_{name}"] = vocabulary.words.take(to_arrow(best.related)).cast(pa.string())
            columns[name] = to_arrow(
                best.count if name == "count" else score(best, vocabulary, ranking.by)
            )
        if not len(columns["rank"]):
            reason = (
                given.why_hidden(word)
                or f"none of its pairs is above expectation at --min-count {options.min_count}"
            )
            run.summary.warn(f"{word!r} has no related words: {reason}")
        return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _places(
    given: _Input, a: str, b: str, ranking: Ranking, by: str
) -> tuple[int | None, list[str]]:
    """For a pair that has passed the other rules: its ranks, against --fdr and --top."""
    engine, vocabulary = given.run.local, given.listed
    needs_all_pairs = ranking.fdr is not None or ranking.as_pairs
    corpus = engine.encode(given.batches, vocabulary) if needs_all_pairs else None
    lists: dict[tuple[str, str], tuple[Pairs, str]] = {}
    if corpus and ranking.as_pairs:
        candidates = engine.shortlist(corpus, vocabulary, replace(ranking, top=0))
        ordered = top_pairs(Pairs.concat(candidates), vocabulary, replace(ranking, top=0))[0]
        lists[min(a, b), max(a, b)] = (ordered, "of all pairs")
    else:
        cutoff = engine.log_p_cutoff(corpus, vocabulary, ranking) if corpus else None
        for word, related in ((a, b), (b, a)):
            ordered = whole_list(
                pairs_of(given.batches, word, vocabulary), vocabulary, ranking, cutoff
            )
            lists[word, related] = (ordered, f"for {word!r}")
    ranks, verdicts = [], []
    for (word, related), (ordered, title) in lists.items():
        found = np.flatnonzero(
            (ordered.word == _id(vocabulary, word)) & (ordered.related == _id(vocabulary, related))
        )
        if not len(found):
            return None, [f"not listed: the pair is not significant at --fdr {ranking.fdr:g}"]
        rank = int(found[0]) + 1
        ranks.append(None if 0 < ranking.top < rank else rank)
        place = (
            f"{'the pair' if ranking.as_pairs else repr(related)} ranks {rank:,} {title} by {by}"
        )
        verdicts.append(
            f"listed: {place}" if ranks[-1] else f"not listed: {place}, past --top {ranking.top}"
        )
    return ranks[0], verdicts


def _id(vocabulary: Vocabulary, word: str) -> int:
    return int(vocabulary.ids_of(strings([word]))[0])

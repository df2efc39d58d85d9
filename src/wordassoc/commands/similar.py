"""similar: for each word, the words that keep the same company."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wordassoc.commands.people import with_min_users
from wordassoc.commands.rank import plan_ranking, why_empty
from wordassoc.commands.run import Receiver, Run
from wordassoc.core.grouping import starts_of
from wordassoc.core.measures import relatedness
from wordassoc.core.pairs import Corpus, PairLookup, Pairs
from wordassoc.core.ranking import Ranking, ranks_in, result_rows, top_pairs
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.base import HeldRows, Rows
from wordassoc.engines.local.engine import LocalEngine
from wordassoc.explore.similarity import Vectors
from wordassoc.kernels.arrays import Int64s, to_arrow
from wordassoc.options.commands import SimilarOptions
from wordassoc.options.running import ScoreOptions
from wordassoc.readers.source import Source
from wordassoc.settings import shared_options


def similar(documents: Any, options: SimilarOptions, receive: Receiver) -> Any:
    ranking = plan_ranking(shared_options(options, ScoreOptions))
    with Run(options, documents) as run:
        source, keep = run.open(documents, ranking.min_count)
        ranking = with_min_users(ranking, options, run.summary, source)
        compute = partial(_similar_rows, run, source, keep, ranking, options.contexts)
        return run.deliver(
            "similar", compute, source.roots, receive, {"cleaning": source.cleaning()}
        )


def _similar_rows(
    run: Run, source: Source, keep: WordFilter, ranking: Ranking, contexts: int
) -> Rows:
    engine, summary = run.local, run.summary
    corpus, vocabulary = engine.corpus(source, keep, ranking)
    best_contexts = replace(ranking, by=relatedness, top=contexts, keep_negative=True, min_users=1)
    candidates = Pairs.concat(engine.shortlist(corpus, vocabulary, best_contexts))
    with summary.stage("comparing words"):
        vectors = Vectors.of(top_pairs(candidates, vocabulary, best_contexts)[0], vocabulary)
        blocks = []
        for block in engine.map(
            partial(vectors.nearest, top=ranking.top), vectors.blocks() or [(0, 0)]
        ):
            blocks.append(block)
            engine.memory.check(
                200 * sum(len(b[0]) for b in blocks), "the similar words", ", lower --top"
            )
    pairs = Pairs.concat([block[0] for block in blocks])
    cosines = np.concatenate([block[1] for block in blocks])
    counts, listed = _counted(engine, corpus, vocabulary, pairs, ranking)
    order = listed[np.argsort(vocabulary.alphabetical[pairs.word[listed]], kind="stable")]
    pairs = replace(pairs, count=counts)[order]
    ranks = ranks_in(np.append(starts_of(len(pairs), pairs.word), len(pairs)))
    rows = result_rows(pairs, ranks, vocabulary, ranking)
    summary.rows = len(rows)
    if not len(rows):
        reason = (
            "no two words share a context"
            if len(candidates) and not len(cosines)
            else why_empty(summary, ranking)
        )
        summary.warn(f"the result is empty: {reason}")
    return HeldRows(rows.append_column("similarity", to_arrow(cosines[order])))


def _counted(
    engine: LocalEngine, corpus: Corpus, vocabulary: Vocabulary, wanted: Pairs, ranking: Ranking
) -> tuple[Int64s, Int64s]:
    """How often each pair occurs together, which is often never; and which pairs may be listed.

    --min-users hides the pairs that it hides in a ranking, and the words that it leaves no pair.
    """
    lookup = PairLookup(replace(wanted, count=np.ones(len(wanted), np.int64)))
    is_public = np.full(len(vocabulary), not ranking.counts_people)

    def found(blocks: Iterator[Pairs]) -> Pairs:
        parts = []
        for pairs in blocks:
            parts.append(pairs.where(lookup.counts_of(pairs) > 0))
            if ranking.counts_people:
                public = pairs.of_at_least(ranking.min_users)
                is_public[public.word] = is_public[public.related] = True
        return Pairs.concat(parts)

    met = Pairs.concat(list(engine.over_pairs(corpus, vocabulary, 1, found)))
    counts = PairLookup(met).counts_of(wanted)
    listed = is_public[wanted.word] & is_public[wanted.related]
    if ranking.counts_people:
        shared = PairLookup(met.of_at_least(ranking.min_users)).counts_of(wanted) > 0
        listed &= shared | (counts < ranking.min_count)
    return counts, np.flatnonzero(listed)

"""similar: for each word, the words that keep the same company."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wordassoc.commands.rank import plan_ranking, why_empty
from wordassoc.commands.run import Receiver, Run
from wordassoc.core.arrays import Int64s, to_arrow
from wordassoc.core.measures import relatedness
from wordassoc.core.pairs import Corpus, PairLookup, Pairs
from wordassoc.core.ranking import Ranking, result_rows, top_pairs
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.base import HeldRows, Rows
from wordassoc.engines.local.engine import LocalEngine
from wordassoc.explore.similarity import Vectors
from wordassoc.options import ScoreOptions, SimilarOptions
from wordassoc.readers.source import Source
from wordassoc.settings import narrowed


def similar(documents: Any, options: SimilarOptions, receive: Receiver) -> Any:
    ranking = plan_ranking(narrowed(options, ScoreOptions))
    with Run(options, documents) as run:
        source, keep = run.open(documents, ranking.min_count)
        compute = partial(_similar_rows, run, source, keep, ranking, options.contexts)
        return run.deliver(
            "similar", compute, source.roots, receive, {"cleaning": source.cleaning()}
        )


def _similar_rows(
    run: Run, source: Source, keep: WordFilter, ranking: Ranking, contexts: int
) -> Rows:
    engine, summary = run.local, run.summary
    corpus, vocabulary = engine.corpus(source, keep)
    best_contexts = replace(ranking, by=relatedness, top=contexts, keep_negative=True)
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
    cosines, ranks = (np.concatenate([block[i] for block in blocks]) for i in (1, 2))
    pairs = replace(pairs, count=_counts(engine, corpus, vocabulary, pairs))

    order = np.argsort(vocabulary.alphabetical[pairs.word], kind="stable")
    rows = result_rows(pairs[order], ranks[order], vocabulary, ranking)
    summary.rows = len(rows)
    if not len(rows):
        reason = "no two words share a context" if len(candidates) else why_empty(summary, ranking)
        summary.warn(f"the result is empty: {reason}")
    return HeldRows(rows.append_column("similarity", to_arrow(cosines[order])))


def _counts(engine: LocalEngine, corpus: Corpus, vocabulary: Vocabulary, wanted: Pairs) -> Int64s:
    """How often each pair occurs together, which for similar words is often never."""
    lookup = PairLookup(replace(wanted, count=np.ones(len(wanted), np.int64)))

    def found(blocks: Iterator[Pairs]) -> Pairs:
        return Pairs.concat([pairs.where(lookup.counts_of(pairs) > 0) for pairs in blocks])

    return PairLookup(
        Pairs.concat(list(engine.over_pairs(corpus, vocabulary, 1, found)))
    ).counts_of(wanted)

"""similar: for each word, the words that keep the same company."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wordassoc.commands.delivery import Receiver, deliver
from wordassoc.commands.inputs import open_counting
from wordassoc.commands.people import with_min_users
from wordassoc.commands.rank import facts_of, plan_ranking, why_empty
from wordassoc.commands.run import Run
from wordassoc.core.columns import nested
from wordassoc.core.grouping import starts_of
from wordassoc.core.measures import relatedness
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, ranks_in, result_rows, top_pairs
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.base import HeldRows, Rows
from wordassoc.engines.batches import Batches
from wordassoc.errors import WordassocError
from wordassoc.explore.similarity import PairLookup, Vectors
from wordassoc.kernels.arrays import Int64s, to_arrow
from wordassoc.options.commands import SimilarOptions
from wordassoc.pipeline import Counting, read_corpus

_BYTES_PER_ROW = 200


def similar(documents: Any, options: SimilarOptions, receive: Receiver) -> Any:
    ranking = plan_ranking(options)
    with Run(options, documents) as run:
        counting = open_counting(run, documents, ranking.min_count)
        if counting.pairing.has_kinds:
            raise WordassocError(
                "similar compares words of one kind, so it cannot use --related-column"
            )
        ranking = with_min_users(ranking, run, counting.source)
        compute = partial(_similar_rows, run, counting, ranking, options.contexts)
        facts = facts_of(counting) | {"options": {"min_users": ranking.min_users}}
        return deliver(run, "similar", compute, counting.source.roots, receive, facts)


def _similar_rows(run: Run, counting: Counting, ranking: Ranking, contexts: int) -> Rows:
    engine, summary = run.local, run.summary
    corpus = read_corpus(engine, counting, ranking)
    corpus, vocabulary = replace(corpus, documents=corpus.documents.keep()), corpus.vocabulary
    best = replace(ranking, by=relatedness, top=contexts, keep_negative=True, min_users=1)
    candidates = Pairs.concat(
        engine.shortlist(engine.count_pairs(corpus, best.min_count), corpus, best)
    )
    with summary.stage("comparing words"):
        vectors, blocks = Vectors.of(top_pairs(candidates, vocabulary, best)[0], vocabulary), []
        for block in engine.map(
            partial(vectors.nearest, top=ranking.top), vectors.blocks() or [(0, 0)]
        ):
            blocks.append(block)
            size = _BYTES_PER_ROW * sum(len(pairs) for pairs, _ in blocks)
            engine.memory.check(size, "the similar words", ", lower --top")
    pairs = Pairs.concat([block[0] for block in blocks])
    cosines = np.concatenate([block[1] for block in blocks])
    with summary.stage("counting pairs"):
        counts, listed = _counted(engine.count_pairs(corpus, 1), vocabulary, pairs, ranking)
    order = listed[np.argsort(vocabulary.alphabetical[pairs.word[listed]], kind="stable")]
    pairs = Pairs(pairs.word, pairs.related, counts)[order]
    ranks = ranks_in(np.append(starts_of(len(pairs), pairs.word), len(pairs)))
    rows = result_rows(pairs, ranks, vocabulary, replace(ranking, is_nested=False))
    rows = rows.append_column("similarity", to_arrow(cosines[order]))
    rows = nested(rows) if ranking.is_nested else rows
    summary.rows = len(rows)
    if not len(rows):
        shares_none = len(candidates) and not len(cosines)
        reason = (
            "no two words share a context"
            if shares_none
            else why_empty(summary, replace(ranking, keep_negative=True))
        )
        summary.warn(f"the result is empty: {reason}")
    return HeldRows(rows)


def _counted(
    counted: Batches[Pairs], vocabulary: Vocabulary, wanted: Pairs, ranking: Ranking
) -> tuple[Int64s, Int64s]:
    """How often each pair occurs together, which is often never; and which pairs may be listed.

    --min-users hides the pairs that it hides in a ranking, and the words that it leaves no pair.
    """
    lookup_of = partial(PairLookup, is_symmetric=vocabulary.pairing.is_symmetric)
    lookup = lookup_of(replace(wanted, count=np.ones(len(wanted), np.int64)))
    is_public = np.full(len(vocabulary), not ranking.counts_people)

    def found(pairs: Pairs) -> Pairs:
        if ranking.counts_people:
            public = pairs.of_at_least(ranking.min_users)
            is_public[public.word] = is_public[public.related] = True
        return pairs.where(lookup.counts_of(pairs) > 0)

    met = Pairs.concat(counted.map(found).collect())
    counts = lookup_of(met).counts_of(wanted)
    listed = is_public[wanted.word] & is_public[wanted.related]
    if ranking.counts_people:
        shared = lookup_of(met.of_at_least(ranking.min_users)).counts_of(wanted) > 0
        listed &= shared | (counts < ranking.min_count)
    return counts, np.flatnonzero(listed)

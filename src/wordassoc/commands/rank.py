"""rank: each word's related words. chiword: the same job, counted as the Perl script counts."""

from typing import Any

from wordassoc.commands.people import with_min_users
from wordassoc.commands.run import Receiver, Run
from wordassoc.core.formula import Formula
from wordassoc.core.measures import MEASURES, Measure, unsigned_chi2, users
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import ABOVE_EXPECTATION, FREQUENT, SIGNIFICANT
from wordassoc.core.vocabulary import WordFilter
from wordassoc.engines.base import Rows
from wordassoc.errors import WordassocError, unknown
from wordassoc.options.commands import ChiwordOptions, RankOptions
from wordassoc.options.running import ScoreOptions
from wordassoc.readers.source import Source
from wordassoc.settings import shared_options
from wordassoc.summary import Summary

DEFAULT_TOP = 20


def rank(documents: Any, options: RankOptions, receive: Receiver) -> Any:
    plan_ranking(options)
    with Run(options, documents) as run:
        return rank_in(run, *run.open(documents, options.min_count), receive)


def rank_in(run: Run, source: Source, keep: WordFilter, receive: Receiver, **chosen: Any) -> Any:
    """`chosen` are options that the run settled by itself, for the manifest."""
    options = shared_options(run.options, ScoreOptions)
    ranking = with_min_users(plan_ranking(options), options, run.summary, source)
    facts = {"cleaning": source.cleaning(), "options": chosen | {"min_users": ranking.min_users}}
    return run.deliver(
        "rank", lambda: ranked(run, source, keep, ranking), source.roots, receive, facts
    )


def chiword(documents: Any, options: ChiwordOptions, receive: Receiver) -> Any:
    ranking = Ranking(
        unsigned_chi2,
        {"chi2": unsigned_chi2},
        top=0,
        min_count=1,
        keep_negative=True,
        as_pairs=True,
    )
    with Run(options, documents) as run:
        source, keep = (
            run.open_input(documents, as_chiword=True, keeps_repeats=True),
            WordFilter(by_events=True),
        )
        facts = {"cleaning": {"verbatim": True, "synonyms": {}, "tokenize": None}}
        return run.deliver(
            "chiword", lambda: ranked(run, source, keep, ranking), source.roots, receive, facts
        )


def plan_ranking(options: ScoreOptions) -> Ranking:
    formulas = [Formula.parse(text) for text in options.formula]
    if len({formula.name.casefold() for formula in formulas}) < len(formulas):
        raise WordassocError("two formulas have the same name")
    available: dict[str, Measure] = {**MEASURES, "users": users, **{f.name: f for f in formulas}}
    spellings = {name.casefold(): name for name in available}

    def known(name: str) -> str:
        if name.strip().casefold() not in spellings:
            raise unknown("measure", name, available)
        return spellings[name.strip().casefold()]

    by = known(options.by)
    asked = [known(name) for names in options.measures for name in names.split(",") if name.strip()]
    columns = ["chi2", "pmi", by, *asked, *(formula.name for formula in formulas)]
    return Ranking(
        by=available[by],
        scores={name: available[name] for name in columns if name != "count"},
        top=(0 if options.pairs else DEFAULT_TOP) if options.top is None else options.top,
        min_count=options.min_count,
        keep_negative=options.keep_negative,
        as_pairs=options.pairs,
        fdr=options.fdr,
    )


def ranked(run: Run, source: Source, keep: WordFilter, ranking: Ranking) -> Rows:
    rows = run.engine.rank(source, keep, ranking)
    if not run.summary.rows:
        run.summary.warn(f"the result is empty: {why_empty(run.summary, ranking)}")
    return rows


def why_empty(summary: Summary, ranking: Ranking) -> str:
    if not summary.documents:
        return "the input holds no documents" + (" that were kept" if summary.dropped else "")
    if not summary.cooccurrences:
        return "no document holds two different words. Is --sep, or the document column, right?"
    if not summary.pairs.get(FREQUENT):
        hidden = {"stop words", "words under --min-idf"} & summary.dropped.keys()
        return (
            f"no pair shares {ranking.min_count} or more "
            f"documents{', hidden words aside' if hidden else ''}. "
            f"Lower --min-count{', or hide fewer words' if hidden else ''}"
        )
    if not ranking.keep_negative and not summary.pairs.get(ABOVE_EXPECTATION):
        return "no pair occurs more often than expected. --keep-negative lists the others"
    if ranking.fdr and not summary.pairs.get(SIGNIFICANT):
        return f"no pair is significant at --fdr {ranking.fdr}"
    return f"no pair comes from {ranking.min_users} or more different people. Lower --min-users"

"""How many different people a pair must come from."""

from dataclasses import replace

from wordassoc.commands.run import Run
from wordassoc.core.ranking import Ranking
from wordassoc.errors import WordassocError
from wordassoc.options.running import PeopleOptions
from wordassoc.readers.source import Source
from wordassoc.settings import shared_options


def with_min_users(ranking: Ranking, run: Run, source: Source) -> Ranking:
    """Wherever the input says who did what, a pair needs as many people as documents."""
    options = shared_options(run.options, PeopleOptions)
    ranking = replace(ranking, min_users=options.min_users or 1)
    if not source.plan.knows_people:
        if ranking.counts_people:
            raise WordassocError(
                "people can be counted only where the input says who did what: give "
                "--user-column, or --doc-column with --session-gap"
            )
        return ranking
    if nameless := ", ".join(sorted(source.without_ids)):
        if ranking.counts_people:
            raise WordassocError(
                f"people cannot be counted in {nameless}, which store format 1 kept without their "
                "ids. Add each of those periods again with --period"
            )
        run.summary.warn(
            f"store format 1 kept no ids for {nameless}, so each document there counts as another "
            "person. Add each of those periods again with --period"
        )
    return replace(ranking, min_users=options.min_users or ranking.min_count)

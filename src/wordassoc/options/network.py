"""The options of cluster and report."""

from dataclasses import dataclass

from wordassoc.options.declaring import PathLike, option
from wordassoc.options.running import GroupOptions, OutputOptions


@dataclass(kw_only=True, eq=False, repr=False)
class GraphOptions(GroupOptions):
    neighbours: int = option("Links to draw from each word.", "K", 10, kind=int, least=1)
    resolution: float = option("Higher gives smaller clusters.", "X", 1.0, kind=float, least=0)


@dataclass(kw_only=True, eq=False, repr=False)
class ClusterOptions(OutputOptions, GraphOptions):
    graphml: PathLike | None = option("Also write the network, for Gephi.", "FILE")
    output_table: str = option("The table to fill at a database URL.", "NAME", "word_clusters")


@dataclass(kw_only=True, eq=False, repr=False)
class ReportOptions(GraphOptions):
    output: PathLike = option("The page to write.", "FILE", "report.html", short="-o")
    trends: PathLike | None = option("A folder that 'trends' wrote, to show too.", "DIR")

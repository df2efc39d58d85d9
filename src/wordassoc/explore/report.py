"""One HTML file that holds its data, its script and its graph library, and so works offline."""

import importlib.util
import json
import re
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc.errors import missing_extra
from wordassoc.explore.clusters import Clusters
from wordassoc.explore.result import ResultFiles
from wordassoc.kernels.arrays import Int64s, to_arrow, to_numpy

MAX_ROWS = 300_000
MAX_NEIGHBOURS = 30
MAX_TRENDS = 500
_SUMMARY = (
    "command",
    "inputs",
    "periods",
    "documents",
    "words",
    "cooccurrences",
    "rows",
    "dropped",
    "warnings",
    "written",
)


def render(result: ResultFiles, clusters: Clusters, trends: pa.Table | None) -> bytes:
    data = _data(result, clusters) | {
        "summary": {name: result.manifest[name] for name in _SUMMARY},
        "options": {name: result.manifest["options"].get(name) for name in ("min_count", "fdr")},
        "cleaning": result.manifest["cleaning"],
        "trends": trends and trends.slice(0, MAX_TRENDS).to_pylist(),
        "trendCount": trends and len(trends),
    }
    if trends is not None and not len(trends):
        data |= {"trends": [], "trendCount": 0}
    page = resources.files(__package__) / "page"
    # With no "<" in it, no word can close the script element.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    parts = {
        "language": "ja" if re.search("[ぁ-ヿ]", text) else "en",
        "style": (page / "report.css").read_text("utf-8"),
        "library": _graph_library(),
        "script": (page / "report.js").read_text("utf-8"),
        "data": text,
    }
    return re.sub(
        r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], (page / "report.html").read_text("utf-8")
    ).encode()


def _data(result: ResultFiles, clusters: Clusters) -> dict[str, Any]:
    """The most frequent words' lists, as many as open quickly."""
    network = clusters.network
    within = network.place <= MAX_NEIGHBOURS
    sizes = np.bincount(network.word[within], minlength=len(network.words))
    by_frequency = np.argsort(-network.counts, kind="stable")
    listed = np.zeros(len(sizes), np.bool_)
    listed[by_frequency[np.cumsum(sizes[by_frequency]) <= MAX_ROWS]] = True
    rows = np.flatnonzero(within & listed[network.word])

    named = listed.copy()
    named[network.related[rows]] = True
    shown = by_frequency[named[by_frequency]]
    number: Int64s = np.zeros(len(sizes), np.int64)
    number[shown] = np.arange(len(shown))
    rows = rows[np.argsort(number[network.word[rows]], kind="stable")]
    names = [
        n
        for n in dict.fromkeys([result.measure, "chi2", "pmi"])
        if n in network.rows.column_names and n != "count"
    ][:2]
    return {
        "words": network.words.take(to_arrow(shown)).to_pylist(),
        "counts": network.counts[shown].tolist(),
        "clusters": clusters.cluster[shown].tolist(),
        "labels": clusters.labels,
        "sizes": (sizes * listed)[shown].tolist(),
        "related": number[network.related[rows]].tolist(),
        "together": to_numpy(network.rows["count"])[rows].tolist(),
        "measure": result.measure,
        "scores": {name: _rounded(to_numpy(network.rows[name])[rows]) for name in names},
        "whole": {"words": int(np.count_nonzero(sizes)), "rows": len(network.rows)},
    }


def _rounded(scores: Any) -> list[float]:
    return [float(f"{score:.5g}") for score in scores.tolist()]


def _graph_library() -> str:
    """vis-network, from the pyvis package that carries it."""
    package = importlib.util.find_spec("pyvis")
    if not package or not package.origin:
        raise missing_extra("the report", "explore")
    script = max(Path(package.origin).parent.glob("templates/lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=.*", "", script.read_text("utf-8"))

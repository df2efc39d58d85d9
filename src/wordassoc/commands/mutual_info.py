"""mutual-info: fill a table of term pairs from documents, terms and document_terms."""

import pyarrow as pa

from wordassoc.commands.rank import ranked
from wordassoc.commands.run import Run, open_table
from wordassoc.core.formula import Formula
from wordassoc.core.ranking import Ranking
from wordassoc.errors import WordassocError, redacted
from wordassoc.options import MutualInfoOptions, RankOptions
from wordassoc.settings import narrowed
from wordassoc.storage.urls import is_database
from wordassoc.summary import Summary, log

SCHEMA = pa.schema([("term_id", pa.int64()), ("tar_term_id", pa.int64()), ("score", pa.float64())])


def mutual_info(url: str, options: MutualInfoOptions) -> Summary:
    if not is_database(url):
        raise WordassocError(
            f"{redacted(url)} is not a database URL, such as mysql://user@host/name"
        )
    output = open_table(url, options.output_table, SCHEMA.names)
    with output.database.connect(must_exist=True) as connection:
        terms, documents = (
            connection.exec_driver_sql(f"SELECT COUNT(*) FROM {table}").scalar_one()
            for table in ("terms", "documents")
        )
    # The score uses only the two terms' own counts, so the database can leave the others out.
    query = (
        "SELECT document_id, term_id FROM document_terms JOIN terms ON terms.id = term_id "
        f"WHERE terms.idf > {options.min_idf!r}"
    )
    reading = {
        "query": query,
        "doc_column": "document_id",
        "word_column": "term_id",
        "verbatim": True,
    }
    score = Formula("score", f"log({terms} * count * {documents} / (word_count * related_count))")
    ranking = Ranking(score, {"score": score}, top=0, min_count=1, keep_negative=True)
    with Run(narrowed(options, RankOptions, min_idf=None, **reading)) as run:
        source, keep = run.open(url)
        rows = ranked(run, source, keep, ranking)
        with run.summary.stage("writing"):
            tables = (
                table.select(["word", "related", "score"]).rename_columns(SCHEMA.names).cast(SCHEMA)
                for table in rows.tables()
            )
            output.replace(SCHEMA, tables)
        log.info(f"{run.summary} to {options.output_table}")
        return run.summary

"""Spark Connect with nothing but a bucket between the client and the executors."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordassoc.filesystems import locate
from wordassoc.filesystems.results import current_result

import oracle
from servers import connect_server
from support import assert_reads_as, assert_rows, cli, lines, random_documents

DOCUMENTS = random_documents(1)


@pytest.mark.slow
def test_input_store_result_and_working_files_in_a_bucket(s3_server, tmp_path):
    root = f"{s3_server}/connect"
    locate(f"{root}/logs/2026-03-08").write(lines(DOCUMENTS).encode())
    with connect_server(tmp_path, {}) as port:
        done = cli(
            "tick", f"{root}/store", f"{root}/logs/{{period}}", "--period", "2026-03-08",
            "-o", f"{root}/out", "--scratch", f"{root}/tmp", "--master", f"sc://127.0.0.1:{port}",
        )  # fmt: skip
    assert done.returncode == 0, done.stderr
    assert_reads_as(f"{root}/store", DOCUMENTS)
    folder, manifest = current_result(locate(f"{root}/out"))
    parts = (pq.read_table(pa.BufferReader((folder / name).read())) for name in manifest["files"])
    assert_rows(pa.concat_tables(parts), oracle.rank(DOCUMENTS))
    assert not locate(f"{root}/tmp").names()

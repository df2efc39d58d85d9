"""The default job in Polars: integer ids, one triangle, the streaming engine. INPUT OUTPUT"""

import sys

import polars as pl
from polars import col

source, output = sys.argv[1:]
lines = pl.read_csv(
    source, has_header=False, separator="\x01", quote_char=None, schema={"word": pl.String}
)
n = float(len(lines))
tokens = lines.with_row_index("doc").with_columns(col("word").str.split(",")).explode("word")
tokens = tokens.with_columns(col("word").cast(pl.Categorical)).unique()
words = tokens.group_by("word").len("f").filter(col("f") >= 3).with_row_index("id")
ids = tokens.join(words, on="word").select("doc", "id").lazy()
words = words.with_columns(col("word").cast(pl.String), col("f").cast(pl.Float64)).lazy()

joined = ids.join(ids, on="doc").filter(col("id") < col("id_right"))
pairs = joined.group_by(a="id", b="id_right").len("count").filter(col("count") >= 3)
pairs = pairs.collect(engine="streaming").lazy()
x, y = col("f"), col("f_right")
surplus = col("count") * n - x * y
(
    pl.concat([pairs, pairs.select(a="b", b="a", count="count")])
    .join(words, left_on="a", right_on="id")
    .join(words, left_on="b", right_on="id")
    .filter(surplus > 0)
    .with_columns(related="word_right", chi2=n * surplus**2 / ((x * (n - x)) * (y * (n - y))))
    .filter(col("chi2").rank("min", descending=True).over("a") <= 20)
    .sort("word", "chi2", "count", "related", descending=[False, True, True, False])
    .with_columns(
        rank=pl.int_range(1, pl.len() + 1).over("a"), pmi=(col("count") * n / (x * y)).log(2)
    )
    .filter(col("rank") <= 20)
    .select("word", "related", "rank", "count", "chi2", "pmi", word_count=x, related_count=y)
    .collect()
    .write_parquet(output)
)

"""The default job on plain RDDs, a Python tuple for each pair. INPUT OUTPUT"""

import heapq
import sys
from itertools import combinations
from operator import add

from pyspark.sql import SparkSession

source, output = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
lines = context.textFile(source).repartition(context.defaultParallelism)
documents = lines.map(lambda line: sorted(set(line.split(",")))).cache()
n = documents.count()
counts = context.broadcast(documents.flatMap(lambda words: words).countByValue())


def scored(item):
    (a, b), count = item
    x, y = counts.value[a], counts.value[b]
    if count >= 3 and count * n > x * y:
        chi2 = n * (count * n - x * y) ** 2 / (x * y * (n - x) * (n - y))
        yield from ((a, (-chi2, -count, b)), (b, (-chi2, -count, a)))


def ranked(item):
    for rank, (chi2, count, related) in enumerate(heapq.nsmallest(20, item[1]), 1):
        yield item[0], related, rank, -count, -chi2


pairs = documents.flatMap(lambda words: ((pair, 1) for pair in combinations(words, 2)))
rows = pairs.reduceByKey(add).flatMap(scored).groupByKey().flatMap(ranked)
schema = "word string, related string, rank long, count long, chi2 double"
spark.createDataFrame(rows, schema).write.mode("overwrite").parquet(output)

"""From events(g, a, b), a row for each counted pair, to ranked rows. For both SQL peers.

words(g, id, word, f) and related(g, id, word, f) hold the marginals, and totals(g, n) each N.
"""

RANKED = """
WITH pairs AS (
    SELECT a, b, count(*) AS c FROM events GROUP BY a, b HAVING count(*) >= 3
), scored AS (
    SELECT /*+ BROADCAST(w, r, t) */ a, w.g, w.word, r.word AS related, c AS count,
        w.f AS word_count, r.f AS related_count, n,
        n * pow(c * n - w.f * r.f, 2) / ((w.f * (n - w.f)) * (r.f * (n - r.f))) AS chi2
    FROM ({listed}) AS m JOIN words w ON w.id = a JOIN related r ON r.id = b
        JOIN totals t ON t.g = w.g
    WHERE c * n > w.f * r.f
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY a ORDER BY chi2 DESC, count DESC, related) AS rank
    FROM scored
)
SELECT g, word, related, rank, count, word_count, related_count, chi2,
    log2(count * n / (word_count * related_count)) AS pmi
FROM ranked WHERE rank <= 20
"""
AS_COUNTED = "SELECT a, b, c FROM pairs"
WIDTH = 5

"""A pairing in DuckDB, on integer ids and all cores. window|kinds|groups INPUT OUTPUT"""

import sys

import duckdb
from pairing_sql import AS_COUNTED, RANKED, WIDTH

pairing, source, output = sys.argv[1:]
database = duckdb.connect(config={"temp_directory": output + ".tmp"})
NUMBERED = "SELECT (row_number() OVER ())::INT AS id, *"
MIRRORED = f"{AS_COUNTED} UNION ALL SELECT b, a, c FROM pairs"
STEPS = {
    "window": f"""
        CREATE TABLE lines AS SELECT string_split(line, ',') AS line FROM read_csv(
            '{source}', columns={{'line': 'VARCHAR'}}, delim='\x01', quote='', auto_detect=false);
        CREATE TABLE tokens AS SELECT unnest(line) AS word, unnest(range(len(line))) AS before,
            len(line) - 1 - unnest(range(len(line))) AS after FROM lines;
        DROP TABLE lines;
        CREATE TABLE words AS {NUMBERED} FROM (
            SELECT 0 AS g, word, sum(least(before, {WIDTH}) + least(after, {WIDTH}))::BIGINT AS f
            FROM tokens GROUP BY word);
        CREATE VIEW related AS FROM words;
        CREATE TABLE totals AS SELECT 0 AS g, sum(f)::DOUBLE AS n FROM words;
        CREATE TABLE ids AS
            SELECT id, after FROM tokens JOIN words USING (word) ORDER BY tokens.rowid;
        DROP TABLE tokens;
        CREATE TABLE ahead AS SELECT id, after,
            {", ".join(f"lead(id, {k}) OVER () AS id{k}" for k in range(1, WIDTH + 1))} FROM ids;
        CREATE VIEW events AS """
    + " UNION ALL ".join(
        f"SELECT least(id, id{k}) AS a, greatest(id, id{k}) AS b FROM ahead "
        f"WHERE after >= {k} AND id != id{k}"
        for k in range(1, WIDTH + 1)
    ),
    "kinds": f"""
        CREATE TABLE rows AS
            SELECT list_distinct(string_split(query, ' ')) AS query, item FROM '{source}';
        CREATE TABLE totals AS SELECT 0 AS g, count(*)::DOUBLE AS n FROM rows;
        CREATE TABLE related AS {NUMBERED} FROM (
            SELECT 0 AS g, item AS word, count(*) AS f FROM rows GROUP BY item HAVING f >= 3);
        CREATE TABLE tokens AS
            SELECT unnest(query) AS word, id AS b FROM rows LEFT JOIN related ON item = word;
        DROP TABLE rows;
        CREATE TABLE words AS {NUMBERED} FROM (
            SELECT 0 AS g, word, count(*) AS f FROM tokens GROUP BY word HAVING f >= 3);
        CREATE VIEW events AS SELECT id AS a, b FROM tokens JOIN words USING (word)""",
    "groups": f"""
        CREATE TABLE rows AS SELECT shop AS g, query FROM '{source}';
        CREATE TABLE totals AS SELECT g, count(*)::DOUBLE AS n FROM rows GROUP BY g;
        CREATE TABLE tokens AS SELECT rowid::INT AS doc, g,
            unnest(list_distinct(string_split(query, ' '))) AS word FROM rows;
        DROP TABLE rows;
        CREATE TABLE words AS {NUMBERED} FROM (
            SELECT g, word, count(*) AS f FROM tokens GROUP BY g, word HAVING f >= 3);
        CREATE VIEW related AS FROM words;
        CREATE TABLE ids AS SELECT doc, id FROM tokens JOIN words USING (g, word);
        DROP TABLE tokens;
        CREATE VIEW events AS
            SELECT x.id AS a, y.id AS b FROM ids x JOIN ids y ON x.doc = y.doc AND x.id < y.id""",
}
database.sql(STEPS[pairing])
database.sql("SET preserve_insertion_order = false")
ranked = RANKED.format(listed=AS_COUNTED if pairing == "kinds" else MIRRORED)
database.sql(f"COPY ({ranked} ORDER BY g, word, rank) TO '{output}' (FORMAT parquet)")

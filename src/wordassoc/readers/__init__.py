"""From what users hold to batches of rows.

`opening` lists the input as pieces, and `planning` settles from their first rows how to read all of
them. A piece yields chunks, a chunk gives a frame of the wanted columns, and `rows.parse` makes
words of any frame. A new format is a chunk class in `formats/` and a branch in `files`.
"""

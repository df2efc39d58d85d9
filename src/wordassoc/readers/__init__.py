"""From what users hold to batches of documents.

A source is a list of pieces. A piece yields chunks, a chunk gives a frame of the wanted columns,
and `rows.parse` makes documents of any frame. A new format is a chunk class and a line in `files`.
"""

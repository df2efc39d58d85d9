"""Parsers of bytes, as compiled loops: delimited fields, lists in brackets, and JSON."""

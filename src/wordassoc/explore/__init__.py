"""Answers for people: look-up, explanation, similar words, clusters and the report."""

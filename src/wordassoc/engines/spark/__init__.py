"""The Spark engine. Start at `job.py`, which holds the five steps."""

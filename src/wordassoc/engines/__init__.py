"""Engines schedule the core's functions and move their data: on threads, or on Spark."""

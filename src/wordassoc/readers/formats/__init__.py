"""A module for each format: its chunks, and how they give the wanted columns."""

"""The local engine: the core's functions on threads, in one process."""

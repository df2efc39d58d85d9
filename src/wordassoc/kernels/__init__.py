"""What NumPy and Arrow lack: compiled loops, numbering strings, and sorting by group."""

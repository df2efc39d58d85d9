"""Pure functions over Arrow and NumPy arrays, shared by both engines."""

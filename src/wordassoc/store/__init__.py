"""A store of periods: documents kept by hour, day or month, so any window can be recounted."""

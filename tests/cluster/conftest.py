# It needs a JVM of its own, and a Spark that Iceberg and Delta are built for: see scripts/test.
collect_ignore = ["test_catalog.py"]

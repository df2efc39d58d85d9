"""Hadoop's file systems, with a session's settings."""

from typing import Any

from pyspark.sql import SparkSession

from wordassoc.filesystems.hadoop import HadoopFiles


class Hadoop(HadoopFiles):
    def __init__(self, spark: SparkSession) -> None:
        session: Any = spark
        settings = session._jsparkSession.sessionState().newHadoopConf()
        super().__init__(session.sparkContext._gateway, settings)

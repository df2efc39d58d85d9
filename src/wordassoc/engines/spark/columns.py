"""The core's algebra for Spark columns. Importing this module is what registers it."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from wordassoc.core import algebra

algebra.log.register(Column, F.log)
algebra.log1p.register(Column, F.log1p)
algebra.exp.register(Column, F.exp)
algebra.sqrt.register(Column, F.sqrt)
algebra.absolute.register(Column, F.abs)
algebra.sign.register(Column, F.signum)
algebra.nearest_whole.register(Column, F.rint)
algebra.is_nan.register(Column, F.isnan)
algebra.minimum.register(Column, lambda x, y: F.least(x, F.lit(y)))
algebra.maximum.register(Column, lambda x, y: F.greatest(x, F.lit(y)))
algebra.where.register(Column, lambda test, x, y: F.when(test, x).otherwise(y))
algebra.constant.register(Column, lambda _, number: F.lit(float(number)))

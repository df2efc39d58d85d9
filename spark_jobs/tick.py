"""spark-submit --py-files dist/wordassoc.zip spark_jobs/tick.py --config conf/tick.toml"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("tick")

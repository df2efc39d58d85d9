"""spark-submit --py-files dist/wordassoc.zip spark_jobs/forget.py STORE --user ID..."""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("forget")

"""spark-submit --py-files dist/wordassoc.zip spark_jobs/remove.py STORE FILE..."""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("remove")

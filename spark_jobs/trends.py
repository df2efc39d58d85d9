"""spark-submit --py-files dist/wordassoc.zip spark_jobs/trends.py STORE --last N --against M -o DIR"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("trends")

"""spark-submit --py-files dist/wordassoc.zip spark_jobs/trends.py STORE -o DIR"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("trends")

"""spark-submit --py-files dist/wordassoc.zip spark_jobs/mutual_info.py DB_URL"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("mutual-info")

"""spark-submit --py-files dist/wordassoc.zip spark_jobs/phrases.py INPUT -o DIR"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("phrases")

"""spark-submit --py-files dist/wordassoc.zip spark_jobs/add.py STORE INPUT... --period P"""

from wordassoc.cli import submit

if __name__ == "__main__":
    submit("add")

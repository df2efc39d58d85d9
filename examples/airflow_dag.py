"""A nightly tick under Airflow 3. It is retried only while waiting could help."""

import os
import subprocess
from datetime import timedelta

import pendulum
from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowFailException
from airflow.timetables.interval import CronDataIntervalTimetable

ZONE = "Asia/Tokyo"
TRY_LATER = 75


@dag(
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone=ZONE),
    start_date=pendulum.datetime(2026, 3, 1, tz=ZONE),
    catchup=False,
    max_active_runs=1,
)
def wordassoc():
    @task(retries=6, retry_delay=timedelta(minutes=30))
    def tick(data_interval_start=None):
        day = pendulum.instance(data_interval_start).in_timezone(ZONE).to_date_string()
        command = ["wordassoc", "tick", "--config", "conf/tick.toml", "--period", day]
        folder = os.environ.get("WORDASSOC_HOME", "/srv/wordassoc")
        status = subprocess.run(command, cwd=folder, check=False).returncode
        if status == TRY_LATER:
            raise RuntimeError(f"the logs of {day} have not arrived, or the store is busy")
        if status:
            raise AirflowFailException(f"the tick ended with status {status}")

    tick()


wordassoc()

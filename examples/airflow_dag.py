"""A nightly tick under Airflow 3. A failed tick publishes nothing, so retrying is safe."""

from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

with DAG(
    "wordassoc",
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone="Asia/Tokyo"),
    start_date=pendulum.datetime(2026, 3, 1, tz="Asia/Tokyo"),
    catchup=False,
    max_active_runs=1,
):
    BashOperator(
        task_id="tick",
        cwd="/srv/wordassoc",
        bash_command=(
            "wordassoc tick --config conf/tick.toml "
            "--period {{ data_interval_start.in_timezone('Asia/Tokyo').to_date_string() }}"
        ),
        retries=6,  # while the day's logs are still arriving
        retry_delay=timedelta(minutes=30),
    )

"""Telling YARN why a job in cluster mode has failed.

Left to itself, Spark would report only the exit status, and YARN would run the job again.
"""

import os
from contextlib import suppress

_STAGING = "SPARK_YARN_STAGING_DIR"


def fail_application(message: str) -> None:
    """End the application whose master this driver is in, if any, with no further attempt."""
    if _STAGING not in os.environ:
        return
    from py4j.protocol import Py4JError

    from wordassoc.filesystems.jvm import open_gateway

    hadoop = open_gateway().jvm.org.apache.hadoop
    settings = hadoop.yarn.conf.YarnConfiguration()
    # The refusal is in the log already, and must not be buried under a failure to pass it on.
    with suppress(Py4JError):
        client = hadoop.yarn.client.api.AMRMClient.createAMRMClient()
        client.init(settings)
        client.start()
        with suppress(Py4JError):  # Spark has registered, if it got as far as a session
            client.registerApplicationMaster("", -1, "")
        failed = hadoop.yarn.api.records.FinalApplicationStatus.FAILED
        client.unregisterApplicationMaster(failed, message, "")
        # Spark would leave the uploaded files there for the next attempt.
        staging = hadoop.fs.Path(os.environ[_STAGING])
        staging.getFileSystem(settings).delete(staging, True)

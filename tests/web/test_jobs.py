import time
from contextlib import closing

import pytest

from lumiscout.io.files import Upload
from lumiscout.web.jobs.queue import BusyError, JobLimits, Jobs

LONG = {"elements": "Li Na K Mg Ca Sr Ba Y La Al Ga Si Ge P B O N F", "max_amount": 6}


def wait(job, *states):
    while job.state in states:
        time.sleep(0.02)
    return job


def test_waiting_and_finished_jobs_are_bounded():
    with closing(Jobs(JobLimits(running=1, waiting=2, waiting_mb=1, kept=2))) as jobs:
        first = wait(jobs.submit("screen", LONG), "waiting")
        with pytest.raises(BusyError):
            jobs.submit("screen", {"input": Upload("large.csv", bytes(2**21))})
        others = [jobs.submit("screen", LONG) for _ in range(2)]
        with pytest.raises(BusyError):
            jobs.submit("screen", LONG)
        for job in (*others, first):
            jobs.cancel(job)
        assert [jobs.get(job.id) for job in (*others, first)] == [None, others[1], first]
        assert not others[1].values


def test_a_job_is_stopped_when_its_time_is_up():
    with closing(Jobs(JobLimits(seconds=0.2))) as jobs:
        assert "stopped after" in wait(jobs.submit("screen", LONG), "waiting", "running").error


def test_a_result_is_not_kept_beyond_the_memory_limit():
    with closing(Jobs(JobLimits(kept_mb=0.01))) as jobs:
        job = wait(jobs.submit("explain", {"bootstrap": 0}), "waiting", "running")
        assert (job.result, "too large" in job.error) == (None, True)

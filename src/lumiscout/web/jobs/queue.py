"""Long jobs. In processes of their own they block no host query, and can be stopped at once."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count
from time import monotonic
from typing import Any, Literal

from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.reduction import dumps

from lumiscout.errors import LumiscoutError
from lumiscout.web.forms import Fields
from lumiscout.web.jobs.work import JobOrder, JobResult, answer_jobs
from lumiscout.web.running import upload_size
from lumiscout.web.uploads import Uploads

JobState = Literal["waiting", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class JobLimits:
    """Jobs at a time, their run time, and the number and size of those that wait or are kept."""

    running: int = 2
    seconds: float = 1800
    waiting: int = 50
    waiting_mb: float = 500
    kept: int = 50
    kept_mb: float = 500


class BusyError(LumiscoutError):
    """Too many jobs are waiting."""


@dataclass(frozen=True)
class JobForm:
    """The form that started a job."""

    browser: str
    address: str
    """The address that fills it in again."""
    title: str = ""
    fields: Fields = field(default_factory=list, compare=False)
    """What the links from the result may have to hand on."""


@dataclass(eq=False)
class Job:
    """`values` are dropped as the job starts. `size` is that of its uploads, and later of its result.

    Anyone may see its `number` and cancel it by that; its results need the `id`.
    """

    kind: str
    values: dict[str, Any]
    size: int
    number: str
    form: JobForm | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    state: JobState = "waiting"
    done: int = 0
    total: int | None = None
    error: str = ""
    result: JobResult | None = None

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def address(self) -> str:
        return f"/api/jobs/{self.id}"

    @property
    def page(self) -> str:
        """The address of its form and its result, if a form started it."""
        return f"{self.form.address}&job={self.id}" if self.form else ""

    def started_by(self, browser: str) -> bool:
        return bool(browser and self.form and self.form.browser == browser)


class _JobProcess:
    def __init__(self) -> None:
        context = get_context("loky")  # which needs no __main__ guard in the caller's script
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=answer_jobs, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.terminate()
        self.process.join()
        self.connection.close()


class Jobs:
    """The jobs of one server. The files that a result's links need are kept in `uploads`."""

    def __init__(self, limits: JobLimits | None = None, uploads: Uploads | None = None) -> None:
        self._uploads = uploads or Uploads()
        self.limits = limits or JobLimits()
        self._jobs: dict[str, Job] = {}
        self._idle: list[_JobProcess] = []
        self._numbers = map(str, count(1))
        self._lock = threading.RLock()
        self._threads = ThreadPoolExecutor(self.limits.running)

    def prepare(self) -> None:
        """Start a worker ahead of the first job, which would otherwise wait seconds for it."""
        self._idle.append(_JobProcess())

    def get(self, id: str) -> Job | None:
        return self._jobs.get(id)

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def submit(self, kind: str, values: dict[str, Any], form: JobForm | None = None) -> Job:
        """Queue a command. A form that is sent again while its job is open gets that job."""
        size = upload_size(values)
        with self._lock:
            for other in self._jobs.values():
                if form and other.form == form and other.is_open:
                    return other
            sizes = [other.size for other in self._jobs.values() if other.state == "waiting"]
            if len(sizes) >= self.limits.waiting or sum(sizes) + size > self.limits.waiting_mb * 2**20:
                raise BusyError("too many jobs are waiting: cancel some, or try again later")
            job = Job(kind, values, size, next(self._numbers), form)
            self._jobs[job.id] = job
        self._threads.submit(self._run, job)
        return job

    def cancel(self, job: Job) -> None:
        self._end(job, "cancelled")

    def close(self) -> None:
        for job in self.all():
            self.cancel(job)
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().stop()

    def _end(self, job: Job, state: JobState, error: str = "", result: JobResult | None = None) -> None:
        """Close a job, and forget the oldest results that are over the limits."""
        size = result.size if result else 0
        most = self.limits.kept_mb * 2**20
        if size > most:
            state = "failed"
            error = "the result is too large: use the command line"
            result = None
            size = 0
        with self._lock:
            if not job.is_open:
                return
            job.values = {}
            job.size = size
            job.error = error
            job.result = result
            job.state = state
            self._jobs[job.id] = self._jobs.pop(job.id)
            kept = [other for other in self._jobs.values() if not other.is_open]
            while len(kept) > self.limits.kept or sum(other.size for other in kept) > most:
                del self._jobs[kept.pop(0).id]

    def _run(self, job: Job) -> None:
        with self._lock:
            if not job.is_open:
                return
            order = JobOrder(job.kind, job.address, job.values, job.form.fields if job.form else [])
            job.values = {}
            job.state = "running"
            worker = self._idle.pop() if self._idle else None
        try:
            worker = worker or _JobProcess()
            worker.connection.send_bytes(dumps(order))  # plain pickle refuses a model that has been used
            if self._follow(job, worker):
                worker = None
        except (EOFError, OSError):
            self._end(job, "failed", "the job's process died, most likely out of memory")
        finally:
            self._end(job, "failed", "the job could not be started")  # which leaves an ended job as it is
            if worker:
                worker.stop()

    def _follow(self, job: Job, worker: _JobProcess) -> bool:
        """Whether the worker saw the job through, and so is free for another."""
        deadline = monotonic() + self.limits.seconds
        while job.is_open:
            if monotonic() > deadline:
                self._end(job, "failed", f"stopped after {self.limits.seconds:g} s: use the command line")
            elif worker.connection.poll(0.1):
                message = worker.connection.recv()
                if isinstance(message, tuple):
                    job.done, job.total = message
                    continue
                self._idle.append(worker)
                if isinstance(message, JobResult):
                    for files in message.files:
                        self._uploads.keep(files)
                    self._end(job, "done", result=replace(message, files=()))
                else:
                    self._end(job, "failed", message)
                return True
        return False

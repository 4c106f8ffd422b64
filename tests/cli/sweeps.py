"""What the tests of sweeps and jobs share."""
import contextlib
import json
import os
import time

PATIENCE = 120


def records_in(path):
    """The whole lines of a file that may not be there yet."""
    text = path.read_text() if path.exists() else ""
    return [json.loads(row) for row in text.split("\n")[:-1]]


def model_part(record):
    """All that must not depend on where and how a command ran."""
    return {key: value for key, value in record.items() if key not in ("time", "machine")}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {PATIENCE} s")
        time.sleep(0.01)


@contextlib.contextmanager
def pipe_at(path):
    """A pipe, whose reads do not wait. A point that writes more to it than it holds cannot end
    before `drain`. An empty file takes its place, so that the point counts as done."""
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        yield pipe
    path.unlink()
    path.touch()


def drain(pipe):
    os.set_blocking(pipe.fileno(), True)
    pipe.read()

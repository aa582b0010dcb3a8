"""A worker process. It reads pickled jobs from its parent, answers each, and ends when its parent does."""

import os
import pickle
import sys
from contextlib import suppress
from typing import IO

from likewire.model import Model

_NICENESS = 10  # alerts come first


def _answer_jobs(jobs: IO[bytes], answers: IO[bytes]) -> None:
    model = None
    answer: tuple[object, Exception | None]
    while True:
        model_file, work, arguments = pickle.load(jobs)
        try:
            model = Model.assemble(*model_file) if model_file else model
            answer = work(model, *arguments), None
        except Exception as error:
            answer = None, error
        answers.write(pickle.dumps(answer))
        answers.flush()
        del model_file, arguments, answer  # no text stays in memory until the next job


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_NICENESS)
    _answers = sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _answer_jobs(sys.stdin.buffer, _answers)

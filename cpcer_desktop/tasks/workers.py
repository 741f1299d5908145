"""Apply a function to many items in parallel, with a worker process for each core."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from cpcer_desktop.scoring.problems import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CANCEL_CHECK_SECONDS = 0.05
_MOST_WORKERS = 60  # Windows cannot wait on more than 63 handles.
_LARGEST_SHARE = 32


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_workers(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    is_cancelled: Callable[[], bool] = lambda: False,
    workers: int | None = None,
) -> Iterator[tuple[int, Result | InputError]]:
    """Apply `function` to the items in worker processes, yielding each index and result as it finishes.

    An exception or a dead worker fails only its own item, whose result is then an `InputError`.
    """
    # These are imported late, since one pair needs no worker and importing takes longer than scoring it.
    from multiprocessing.connection import wait

    from cpcer_desktop.tasks.processes import ChildProcess

    workers = min(workers or available_cores(), _MOST_WORKERS)
    waiting = deque(range(len(items)))
    busy: dict[ChildProcess, deque[int]] = {}

    def give_work(child: ChildProcess) -> None:
        # Shares shrink towards the end, so that no worker is left with all the rest.
        size = max(min(len(waiting) // (4 * workers), _LARGEST_SHARE), 1)
        busy[child] = deque(waiting.popleft() for _ in range(size))
        child.call(_process_items, function, [items[index] for index in busy[child]])

    try:
        while (waiting or busy) and not is_cancelled():
            while waiting and len(busy) < workers:
                give_work(ChildProcess())
            ready = wait([child.connection for child in busy], _CANCEL_CHECK_SECONDS)
            for child in [child for child in busy if child.connection in ready]:
                reply, share = child.receive(), busy[child]
                if reply.kind == "result" and waiting:
                    give_work(child)
                elif reply.kind != "progress":
                    del busy[child]
                    child.close()
                if reply.kind != "result" and share:
                    yield share.popleft(), reply.value
                if reply.kind == "error":
                    waiting.extend(share)
    finally:
        for child in busy:
            child.close()


def _process_items(function: Callable[[Item], Result], items: Sequence[Item]) -> None:
    from cpcer_desktop.tasks.processes import Reply, as_input_error, parent_channel

    for item in items:
        try:
            result: Result | InputError = function(item)
        except Exception as error:
            result = as_input_error(error)
        parent_channel().send(Reply("progress", result))

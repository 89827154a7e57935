"""Thread parallelism for NumPy and Arrow calls, which release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

MAX_THREAD_COUNT = 2
"""Each thread may hold a copy of the table, so this bounds the memory."""
MIN_THREADED_ROWS = 50_000
"""On a shorter table, threads spend more time waiting for the GIL than they save."""


def map_in_threads[T, R](
    function: Callable[[T], R], inputs: Iterable[T], *, use_threads: bool = True
) -> Iterator[R]:
    """Yield `function` of each of `inputs`, in order. Only a few results are computed in advance."""
    thread_count = min(os.process_cpu_count() or 1, MAX_THREAD_COUNT)
    if not use_threads or thread_count == 1:
        yield from map(function, inputs)
        return
    with ThreadPoolExecutor(thread_count) as executor:
        yield from executor.map(function, inputs, buffersize=thread_count)

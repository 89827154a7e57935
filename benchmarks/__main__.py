"""Run every job in `benchmarks/jobs` beside its peers: `python -m benchmarks [JOB]...`."""

import importlib
import os
import pkgutil
import sys

from benchmarks import jobs

# Set before NumPy or R starts. Jobs that time whole commands take these away again.
os.environ.update(dict.fromkeys(jobs.THREAD_VARIABLES, "1"))
print(
    "| Job | Input | Peer | Runs | Ours | Peer's | Ratio |\n| --- | --- | --- | ---: | ---: | ---: | ---: |"
)
for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(jobs.__path__)]:
    for row in importlib.import_module(f"benchmarks.jobs.{name}").run_benchmark():
        print(row, flush=True)

"""Start a kernel in this Python, run notebooks in it with papermill, and leave no process behind."""

import importlib
import os
import signal
import tempfile
import threading
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, Popen
from typing import Any

import psutil
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
lazy import nbformat
lazy import papermill
lazy from nbclient.exceptions import DeadKernelError

from analysis_lib.errors import ConvergenceError, InputError, ParameterValueError
from analysis_lib.runner.catalogue import TEACHING_TAGS, Edition
from analysis_lib.runner.console import KernelStderr
from analysis_lib.runner.parameter_files import is_results_only

# One BLAS thread keeps the last digits the same on any machine size. joblib's workers use the other cores.
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
_USER_SETTING_VARIABLES = {"PYTHONSTARTUP", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "MPLBACKEND", "MATPLOTLIBRC"}
_KERNEL_ARGUMENTS = [
    "--HistoryManager.enabled=False",
    # The current directory is searched last, so that a student's seaborn.py cannot shadow the library.
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.exec_lines=import sys; sys.path.append('')",
    # The libraries load while papermill does. Their objects are permanent, so the collector can skip them.
    "--IPKernelApp.exec_lines=import gc; gc.disable(); import analysis_lib.runner.kernel_setup; "
    "gc.freeze(); gc.enable()",
]
_SKIP_TAG = "skipped-in-this-run"
_INPUT_ERRORS = {error.__name__: error for error in (InputError, ParameterValueError, ConvergenceError)}


class NotebookExecutionError(Exception):
    """A notebook failed, and not through a mistake in its input."""


class _PersistentClient(AsyncKernelClient):
    """Stays connected from one notebook to the next, though papermill asks to connect for each."""

    is_connected = False

    def start_channels(self, *_: Any, **__: Any) -> None:
        if not self.is_connected:
            super().start_channels(hb=False)  # The manager polls the process, so no heartbeat is needed.

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        if not self.is_connected:
            await super().wait_for_ready(timeout)
            self.is_connected = True


def kill_process_tree(process: Popen[bytes]) -> None:
    """Kill a running process and its workers, one by one, as Windows has no process groups."""
    with suppress(psutil.Error):
        for worker in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                worker.kill()
    process.kill()
    process.wait()


def _kill_kernel_processes(manager: AsyncKernelManager) -> None:
    """Kill a kernel and its workers. This needs no event loop, so any thread can call it."""
    process = getattr(manager.provisioner, "process", None)
    if process is not None and process.returncode is None:
        kill_process_tree(process)


def _kill_process_group(group_id: int | None) -> None:
    """Kill the workers that a dead kernel has orphaned."""
    if group_id and hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group_id, signal.SIGKILL)


class Kernel(ExitStack):
    """A kernel that none of the user's settings reach: no kernelspec, profile or start-up file.

    Starting one takes longer than most notebooks, so it is reused for the built-in ones. A user's own
    notebook, or one that failed, may have left any state behind, so the next gets a new process.
    """

    def __init__(self, environment: dict[str, str]) -> None:
        super().__init__()
        self._environment = environment
        self._manager: AsyncKernelManager | None = None
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Kill the kernel from any thread, and prevent it from starting again."""
        self._cancelled.set()
        if manager := self._manager:
            _kill_kernel_processes(manager)

    def _start(self) -> AsyncKernelManager:
        """Launch the kernel's process, without waiting for it to be ready."""
        ensure_event_loop(prefer_selector_loop=True)  # pyzmq cannot use Windows' default loop.
        inherited = {name: value for name, value in os.environ.items() if name not in _USER_SETTING_VARIABLES}
        profile_directory = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport_encryption="auto",
            client_factory=_PersistentClient,
        )
        run_sync(manager.start_kernel)(
            extra_arguments=_KERNEL_ARGUMENTS,
            env=inherited
            | _SINGLE_THREAD_ENVIRONMENT
            | {"IPYTHONDIR": profile_directory}
            | self._environment,
            stdout=DEVNULL,
            stderr=DEVNULL,
        )
        self._manager = manager
        self.callback(setattr, self, "_manager", None)
        self.callback(run_sync(manager.cleanup_resources))
        self.callback(_kill_process_group, getattr(manager.provisioner, "pgid", None))
        self.callback(_kill_kernel_processes, manager)
        if self._cancelled.is_set():
            raise NotebookExecutionError("The run was cancelled.")
        client = manager.client()
        manager.client = lambda **_: client  # type: ignore[method-assign]
        self.callback(client.stop_channels)
        importlib.import_module("nbconvert")  # The page needs it later, and now the runner would only wait.
        return manager

    def execute_edition(
        self, edition: Edition, environment: dict[str, str], stderr: KernelStderr
    ) -> nbformat.NotebookNode:
        """Return the executed notebook. The kernel first sets the variables in `environment`."""
        with ExitStack() as shutdown:
            shutdown.callback(self.close)
            manager = self._manager or self._start()
            manager.client().execute(
                f"import analysis_lib; analysis_lib.runner.kernel_setup.reset_kernel({environment!a})",
                silent=True,
            )
            notebook = _execute_with_papermill(edition, manager, stderr)
            if edition.label:
                shutdown.pop_all()
        return notebook


def _execute_with_papermill(
    edition: Edition, manager: AsyncKernelManager, stderr: KernelStderr
) -> nbformat.NotebookNode:
    # Passing the notebook, not its path, stops papermill from reading braces in a path as a template.
    source = nbformat.read(edition.notebook.path, as_version=4)
    if is_results_only(edition):
        for cell in source.cells:
            if cell.cell_type == "code" and TEACHING_TAGS & set(cell.metadata.get("tags", ())):
                cell.update(outputs=[], execution_count=None)
                cell.metadata.tags.append(_SKIP_TAG)
    try:
        executed = papermill.execute_notebook(
            source,
            None,
            edition.parameters,
            kernel_name="python3",
            language="python",
            km=manager,
            progress_bar=False,
            stderr_file=stderr,
            skip_cells_with_tag=_SKIP_TAG,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in _INPUT_ERRORS:
            raise _INPUT_ERRORS[error.ename](error.evalue) from None
        raise NotebookExecutionError(
            f"Cell {error.exec_count} failed with {error.ename}: {error.evalue}"
        ) from None
    except (DeadKernelError, RuntimeError) as error:
        raise NotebookExecutionError(f"The kernel died, perhaps for lack of memory ({error}).") from None
    if any(output.output_type == "error" for cell in executed.cells for output in cell.get("outputs", ())):
        raise NotebookExecutionError("The notebook exited before its last cell.")
    executed.metadata.pop("papermill", None)
    for cell in executed.cells:
        cell.metadata.tags = [tag for tag in cell.metadata.tags if tag != _SKIP_TAG]
    return executed

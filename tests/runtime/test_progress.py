"""Long work shows one bar on a terminal, and a few lines in a log."""

import io

import pytest

from analysis_lib.runner.console import KernelStderr, ProgressDisplay
from analysis_lib.runtime.progress import make_progress_callback


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


def relay_progress(stream, job_count, monkeypatch):
    monkeypatch.setattr("sys.stderr", stream)
    with ProgressDisplay(job_count) as display:
        kernel_stderr = KernelStderr(display, 0, "00_pca")
        for percent in range(2, 101, 2):
            kernel_stderr.write(f"\rBootstrap: {percent}%")
        display.finish_job()
    return stream.getvalue()


def test_kernel_progress_is_four_lines_in_a_log(monkeypatch):
    lines = relay_progress(io.StringIO(), 1, monkeypatch).splitlines()
    assert lines == [f"  00_pca: Bootstrap: {percent}%" for percent in (26, 50, 76, 100)]


@pytest.mark.parametrize("job_count, label", [(1, "00_pca: Bootstrap"), (3, "Reports")])
def test_kernel_progress_is_one_bar_on_a_terminal(job_count, label, monkeypatch):
    output = relay_progress(FakeTerminal(), job_count, monkeypatch)
    assert f"\r{label}:" in output
    assert "%|" in output
    assert "\n" not in output


@pytest.mark.parametrize("stream_type", [io.StringIO, FakeTerminal])
def test_quick_work_shows_no_progress(stream_type, monkeypatch):
    monkeypatch.setattr("sys.stderr", stream := stream_type())
    callback = make_progress_callback("Bootstrap")
    for completed in range(1, 11):
        callback(completed, 10)
    assert stream.getvalue() == ""

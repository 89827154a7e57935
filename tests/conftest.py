import os

import pytest

# The tests run side by side, so each gets one thread.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    """No test sees or changes the user's own cache."""
    monkeypatch.setenv("CASEBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def shown(monkeypatch, tmp_path):
    """The plain text of everything displayed, outside a kernel. Saved files go to the test's directory."""
    texts = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "analysis_lib.presentation.text.display", lambda bundle, **_: texts.append(bundle["text/plain"])
    )
    monkeypatch.setattr("IPython.display.DisplayHandle.update", lambda *_, **__: None)
    return texts

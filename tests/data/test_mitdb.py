import hashlib
import json
import os
import sys
import threading
from contextlib import contextmanager, nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers import ROOT, assert_same_results, run_casebook, run_report

from analysis_lib.data import mitdb
from analysis_lib.data.labelled import load_inter_patient_split, load_labelled_table
from analysis_lib.data.table import Table
from analysis_lib.errors import InputError
from analysis_lib.resources import get_cache_directory

FILES = {"1.hea": b"header", "1.dat": b"signal"}


class FaultInjectingHandler(SimpleHTTPRequestHandler):
    """Answers each request with the server's next fault, and serves files once there is none left."""

    def do_GET(self):
        fault = next(self.server.faults, None)
        if fault is None:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        else:
            if fault == "stalls":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nhea")
            self.rfile.read()  # Until the client disconnects.


@contextmanager
def serve_directory(directory, faults=()):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(FaultInjectingHandler, directory=directory)) as server:
        server.faults = iter(faults)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture
def database(tmp_path, monkeypatch):
    """A directory of two files as a mock database. Retries do not wait."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(
        mitdb,
        "read_checksums",
        lambda: {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()},
    )
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


@pytest.fixture(params=["directory", "mirror"])
def source(request, database):
    with serve_directory(database) as url:
        yield url if request.param == "mirror" else str(database)


def test_failed_fetch_leaves_no_database_and_resumes(source, tmp_path):
    (tmp_path / "1.dat").write_bytes(b"sig")
    with pytest.raises(InputError, match=r"1\.dat .* SHA-256"):
        mitdb.fetch_mitdb(source)
    (tmp_path / "1.dat").unlink()
    with pytest.raises(InputError, match=r"Cannot get 1\.dat"):
        mitdb.fetch_mitdb(source)
    assert [file.name for file in get_cache_directory("").rglob("*") if file.is_file()] == ["1.hea"]
    assert not get_cache_directory("mitdb").exists()
    (tmp_path / "1.dat").write_bytes(b"signal")
    assert {file.name: file.read_bytes() for file in mitdb.fetch_mitdb(source).iterdir()} == FILES


def test_corrupt_cache_is_repaired(source):
    (mitdb.fetch_mitdb(source) / "1.dat").write_bytes(b"oops")
    assert (mitdb.fetch_mitdb(source) / "1.dat").read_bytes() == b"signal"


def test_transient_errors_are_retried(database):
    with serve_directory(database, [503, None, 503, 502, 429]) as url:
        assert {file.name: file.read_bytes() for file in mitdb.fetch_mitdb(url).iterdir()} == FILES


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (403, "403 Forbidden"),
        (404, "404 Not Found"),
        (503, "503 Service Unavailable"),
        ("is silent", "timed out"),
        ("stalls", "timed out"),
    ],
)
def test_persistent_error_is_reported(database, monkeypatch, fault, message):
    monkeypatch.setattr(mitdb, "TIMEOUT", 0.1 if message == "timed out" else 30)
    with (
        serve_directory(database, repeat(fault)) as url,
        pytest.raises(InputError, match=f"Cannot get .*{message}"),
    ):
        mitdb.fetch_mitdb(url)


def test_refused_connection_is_reported(database):
    with serve_directory(database) as url:
        pass
    with pytest.raises(InputError, match=r"Cannot get .*refused"):
        mitdb.fetch_mitdb(url)


def test_unwritable_cache_is_reported(source, database, monkeypatch):
    monkeypatch.setenv("CASEBOOK_CACHE", str(database / "1.hea" / "cache"))
    with pytest.raises(InputError, match=r"Cannot write to the cache .*CASEBOOK_CACHE"):
        mitdb.fetch_mitdb(source)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_full_disk_is_reported(source, tmp_path, monkeypatch):
    (tmp_path / "full").symlink_to("/dev/full")
    monkeypatch.setattr("pooch.core.temporary_file", lambda path: nullcontext(str(tmp_path / "full")))
    with pytest.raises(InputError, match=r"Cannot write to the cache .*No space left"):
        mitdb.fetch_mitdb(source)


def test_inter_patient_split_is_by_record_and_drops_paced():
    symbols = pd.Series({"201:5": "L", "202:5": "a", "217:5": "V", "100:9": "E"})
    _, classes, test_groups = load_inter_patient_split(
        Table("beats", pd.DataFrame({"v": 0.0}, symbols.index), symbols)
    )
    assert classes.to_dict() == {"201:5": "Normal", "202:5": "Supraventricular", "100:9": "Ventricular"}
    assert test_groups.dropna().to_dict() == {"202:5": 202, "100:9": 100}


@pytest.mark.mitdb
def test_real_records_reproduce_committed_report(tmp_path):
    with serve_directory(os.environ["MITDB_SOURCE"]) as url:
        assert run_casebook("fetch", "mitdb", "--from", url, NO_PROXY="127.0.0.1").returncode == 0
    table = load_labelled_table("mitdb")
    # The database's own directory counts 2,546 A beats and 8,075 L beats; a few are cut short.
    assert (table.response == "A").sum() == 2546
    assert 8070 <= (table.response == "L").sum() <= 8075
    assert table.group.nunique() == 45
    assert "202" not in set(table.group)
    _, classes, test_groups = load_inter_patient_split()
    assert test_groups.nunique() == 22
    assert (classes[test_groups.notna()] == "Supraventricular").sum() == 1837
    record, _ = run_report("07.mitdb", tmp_path)
    committed = json.loads((ROOT / "reports" / "07_ecg_classification.mitdb.json").read_text("utf-8"))
    assert record["inputs"] == committed["inputs"]
    assert_same_results(record["results"], committed["results"], 0.02)

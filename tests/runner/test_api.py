"""`run_notebook`: `casebook run` from Python."""

import asyncio

import pandas as pd
import pytest
from helpers import make_correlated_frame

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.pca import fit_pca
from analysis_lib.runner.api import run_notebook


def test_run_notebook_takes_frames_inside_a_running_event_loop(tmp_path, capsys):
    # A CSV file would lose the index and the categorical dtype, which keeps `site` out of the analysis.
    frame = make_correlated_frame(40, 4).assign(site=pd.Categorical([10, 25, 70, 31] * 10))
    frame.index = [f"sample {number}" for number in range(40)]

    async def run_as_in_jupyter():
        return run_notebook("00", tmp_path, data=frame, new_rows=frame[:3], components=2, resamples=20)

    record, report_path = asyncio.run(run_as_in_jupyter())
    values = load_table(frame).values
    assert record["results"]["variables"] == list(values) == ["v0", "v1", "v2", "v3"]
    assert record["results"]["sdev"] == pytest.approx(fit_pca(values).sdev.tolist(), rel=1e-12)
    assert record["parameters"]["data"] == record["parameters"]["new_rows"] == "DataFrame"
    assert report_path == tmp_path / "00_pca.html"
    assert sorted(path.name for path in tmp_path.iterdir()) == record["files"]
    (new_scores_path,) = tmp_path.glob("00_pca.new*.csv")
    assert pd.read_csv(new_scores_path, index_col=0).index.tolist() == frame.index[:3].tolist()
    assert not record["lesson"]
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "parameters, message", [({"compnents": 2}, "Did you mean 'components'"), ({"components": 50}, "50")]
)
def test_run_notebook_raises_input_error_and_writes_nothing(parameters, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run_notebook(2, **parameters)
    assert list(tmp_path.glob("runs/*")) == []

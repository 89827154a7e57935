import shutil
import subprocess
import sys

from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.methods.pca import fit_pca
from analysis_lib.resources import DATA_DIRECTORY


def test_countries_table_matches_published_summary():
    values = load_table("countries").values
    pca = fit_pca(values)
    assert values.shape == (137, 13)
    assert_allclose(pca.shares[:2], [0.44, 0.20], atol=0.01)
    assert set((pca.scores(values, 2) ** 2).sum(axis=1).nlargest(3).index) == {
        "United States",
        "China",
        "Singapore",
    }


def test_fmc_table_matches_its_generator(tmp_path):
    shutil.copytree(DATA_DIRECTORY, tmp_path, dirs_exist_ok=True)
    (tmp_path / "fmc.csv").unlink()
    subprocess.run([sys.executable, tmp_path / "make_fmc.py"], check=True)
    assert_allclose(load_table(tmp_path / "fmc.csv").values, load_table("fmc").values, atol=0.05)

"""Heartbeats as a table, and a simulator of them.

The simulator sums Gaussian curves for the P, Q, R, S and T waves, after McSharry and others (2003). The
shapes approximate what textbooks describe for each type. They were fitted to no recording and to no result.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data.table import Table
from analysis_lib.errors import InputError

SAMPLES_PER_BEAT = 200
SAMPLES_BEFORE_PEAK = 80
SAMPLING_RATE = 360
BEAT_TYPES = {
    "N": "normal",
    "L": "left bundle branch block",
    "R": "right bundle branch block",
    "V": "premature ventricular",
    "A": "premature atrial",
} | {symbol: symbol for symbol in "BaJSrFejnE/fQ?"}
"""WFDB's annotation symbols for beats."""

# For each wave from P to T: its time from the R peak (ms), its height (mV) and its width (ms).
WAVES = {
    "N": [(-160, 0.15, 20), (-25, -0.12, 7), (0, 1.2, 9), (25, -0.25, 8), (230, 0.3, 38)],
    "L": [(-175, 0.15, 20), (-30, 0.45, 15), (0, 0.8, 18), (35, 0.35, 16), (250, -0.25, 42)],
    "R": [(-160, 0.15, 20), (-25, -0.1, 7), (0, 0.95, 10), (45, -0.4, 22), (245, 0.25, 38)],
    "V": [(-160, 0.0, 20), (-45, -0.1, 15), (0, 1.4, 27), (65, -0.45, 28), (235, -0.45, 50)],
    "A": [(-130, 0.09, 15), (-25, -0.12, 7), (0, 1.2, 9), (25, -0.25, 8), (220, 0.28, 36)],
}
PATIENT_COUNT = 40
BEATS_PER_PATIENT = 120
WAVE_TIMES = dict(zip("PQRST", (wave[0] for wave in WAVES["N"]), strict=True))


def make_beat_table(
    name: str, beats: np.ndarray, labels: pd.DataFrame, sampling_rate: float, unit: str
) -> Table:
    """Return a table with a column for each sample time. `labels` has the columns beat, type and patient."""
    times = (np.arange(SAMPLES_PER_BEAT) - SAMPLES_BEFORE_PEAK) * 1000 / sampling_rate
    index = pd.Index(labels["beat"])
    columns = [f"{time:.1f} ms" for time in times]
    return Table(
        name,
        pd.DataFrame(beats[labels.index], index, columns),
        response=pd.Series(labels["type"].to_numpy(), index, name="type"),
        group=pd.Series(labels["patient"].to_numpy(), index, name="patient"),
        rows_read=len(labels),
        noun="beat",
        nouns="beats",
        units=dict.fromkeys(columns, unit),
        times=times,
    )


def compute_waveform(times: np.ndarray, waves: np.ndarray | Sequence) -> np.ndarray:
    """Return the voltage at `times` (ms), for `waves` given as (time, height, width)."""
    centre, height, width = np.moveaxis(np.asarray(waves), -1, 0)[..., None]
    return (height * np.exp(-(((times - centre) / width) ** 2) / 2)).sum(axis=-2)


def _perturb_waves(
    waves: np.ndarray, rng: np.random.Generator, amount: float, shape: tuple[int, ...]
) -> np.ndarray:
    """Multiply each wave's time, height and width by a log-normal factor. Heights vary most."""
    return waves * np.exp(amount * np.array([0.3, 1, 0.5]) * rng.standard_normal(shape))


def simulate_beats(types: Sequence[str] = tuple(WAVES), seed: int = 0) -> Table:
    """Simulate `PATIENT_COUNT` patients, each with one usual beat type and perhaps premature beats.

    Parameters
    ----------
    types : sequence of str
        The beat types to keep, from the keys of `WAVES`.
    seed : int, default 0

    Returns
    -------
    Table
        The response is the beat type, and the group is the patient.
    """
    unknown_types = set(types) - set(WAVES)
    if unknown_types:
        raise InputError(
            f"beat_types: the simulator has no type '{min(unknown_types)}'. Choose from {', '.join(WAVES)}."
        )
    rng = np.random.default_rng(seed)
    times = (np.arange(SAMPLES_PER_BEAT) - SAMPLES_BEFORE_PEAK) * 1000 / SAMPLING_RATE
    beats = []
    labels = []
    for patient in range(PATIENT_COUNT):
        patient_factors = _perturb_waves(np.ones((5, 3)), rng, 0.3, (5, 3))
        type_pool = ["NNNLR"[patient % 5]] * 4 + [beat_type for beat_type in "VA" if rng.random() < 0.4]
        patient_types = rng.choice(type_pool, BEATS_PER_PATIENT)
        waves = _perturb_waves(
            np.array([WAVES[beat_type] for beat_type in patient_types]) * patient_factors,
            rng,
            0.1,
            (BEATS_PER_PATIENT, 5, 3),
        )
        waves[..., 0] += rng.normal(0, 2, (BEATS_PER_PATIENT, 1))
        phase = rng.uniform(0, 2 * np.pi, (BEATS_PER_PATIENT, 1))
        baseline_wander = rng.normal(0, 0.15) + 0.12 * np.sin(phase + 2 * np.pi * 0.3 * times / 1000)
        beats.append(
            compute_waveform(times, waves) + baseline_wander + rng.normal(0, 0.02, baseline_wander.shape)
        )
        labels += [
            (f"p{patient + 1}:{i + 1}", str(beat_type), f"p{patient + 1}")
            for i, beat_type in enumerate(patient_types)
        ]
    frame = pd.DataFrame(labels, columns=["beat", "type", "patient"])
    return replace(
        make_beat_table(
            "simulated", np.concatenate(beats), frame[frame["type"].isin(types)], SAMPLING_RATE, "mV"
        ),
        description=f"Simulated heartbeats of {PATIENT_COUNT} synthetic patients, with noise and a slow"
        " drift (baseline wander). They illustrate the method, and are not evidence about real patients.",
        caveat="Simulated beats.",
        builtin=True,
    )

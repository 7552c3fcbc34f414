"""Many small systems, and many clusters, from Python."""

import astropy.units as u
import numpy as np
import pytest
import tucana
from astropy.constants import G


def test_pairs_from_rest_merge_after_their_times_of_fall():
    distance = np.linspace(1, 2, 300) * u.au
    zero = np.zeros(600)
    stars = {
        "system": np.repeat(np.arange(300), 2),
        "mass": np.ones(600) * u.Msun,
        "x": np.column_stack([-distance / 2, distance / 2]).ravel(),
        **dict.fromkeys(["y", "z"], zero * u.au),
        **dict.fromkeys(["vx", "vy", "vz"], zero * u.km / u.s),
    }
    ends = tucana.ensemble(stars, 1 * u.yr, stop_at="merger", radius=100 * u.km, threads=3)
    assert list(ends["system"]) == list(range(300))
    assert set(ends["outcome"]) == {"merger"}
    assert u.allclose(ends["time"], np.pi / 4 * np.sqrt(distance**3 / (G * u.Msun)), rtol=1e-6)
    assert ends["a"].unit == u.au
    with pytest.raises(tucana.InputError, match="give until"):
        tucana.ensemble(stars)


def test_a_device_gives_the_bits_of_the_cores():
    draw = np.random.default_rng(1)
    stars = {"system": np.repeat(np.arange(200), 3), "mass": np.ones(600)}
    stars |= {name: draw.normal(size=600) for name in ("x", "y", "z", "vx", "vy", "vz")}
    alone = tucana.ensemble(stars, 5, units="nbody", threads=1, device="cpu")
    helped = tucana.ensemble(stars, 5, units="nbody", threads=1, device=0)
    assert np.array_equal(alone["x"], helped["x"])
    assert not np.array_equal(alone["x"], stars["x"])
    with pytest.raises(tucana.Error, match="nowhere"):
        tucana.ensemble(stars, 5, units="nbody", device="nowhere")


def test_members_differ_in_any_setting_and_resume_together(tmp_path):
    members = [{"n": 64, "seed": 2}, {"n": 80, "virial_ratio": 0.3}]
    runs = tucana.run_many(members, out=tmp_path / "all", model="plummer", until=0.25, device="cpu")
    runs.resume(until=0.5)
    assert list(runs.summary["status"]) == ["finished"] * 2
    assert list(runs.summary["time"]) == [0.5] * 2
    alone = tucana.Simulation(tucana.make("plummer", 80, virial_ratio=0.3), device="cpu")
    alone.integrate(0.5)
    assert np.array_equal(runs[1][-1]["x"], alone.stars["x"])
    assert len(runs[0][-1]) == 64
    with pytest.raises(tucana.InputError, match="member-1"):
        tucana.run_many([{"n": 64}, {}], out=tmp_path / "bad", model="plummer", until=1)
    assert not (tmp_path / "bad").exists()

#!/usr/bin/env python3
"""Gaussian spots of 5x5 points fitted by Rootsweep beside SciPy on one core, or beside Optimistix on a GPU.

usage: fits.py FITS_BENCH [cpu|cuda] [SPOTS]    (prints a Markdown table; a peer that is not installed is left out)
"""

import contextlib
import json
import subprocess
import sys
import time

import numpy as np
from harness import print_row, print_titles, spell

GUESS = np.array([400, 2, 2, 1.1, 15])
Y, X = (axis.ravel() for axis in np.mgrid[0:5, 0:5].astype(float))


def spot(xp, p):
    return p[0] * xp.exp(-((X - p[1]) ** 2 + (Y - p[2]) ** 2) / (2 * p[3] ** 2)) + p[4]


def noisy_spots(count):
    """As fits_bench makes them."""
    random = np.random.default_rng(0)
    x0, y0 = 2 + random.uniform(-0.5, 0.5, (2, count, 1))
    return spot(np, [500, x0, y0, 1, 10]) + random.normal(0, 10, (count, X.size))


def scipy_speed():
    from scipy.optimize import least_squares

    spots = noisy_spots(1000)
    began = time.process_time()
    for counts in spots:
        least_squares(lambda p, counts=counts: spot(np, p) - counts, GUESS)
    return len(spots) / (time.process_time() - began)


def optimistix_speed():
    import jax
    import optimistix

    solver = optimistix.LevenbergMarquardt(rtol=1e-4, atol=1e-4)

    def fit(counts):
        guess = jax.numpy.asarray(GUESS, dtype="float32")
        return optimistix.least_squares(
            lambda p, _: spot(jax.numpy, p) - counts, solver, guess, max_steps=20, throw=False
        ).value

    fit_all = jax.jit(jax.vmap(fit))
    spots = noisy_spots(500_000 if jax.default_backend() == "gpu" else 20_000).astype("float32")
    np.asarray(fit_all(spots))
    began = time.perf_counter()
    np.asarray(fit_all(spots))
    return len(spots) / (time.perf_counter() - began)


def main():
    program, backend = sys.argv[1], (sys.argv[2:] or ["cpu"])[0]

    on_gpu = backend == "cuda"
    count = (sys.argv[3:] or ["4000000" if on_gpu else "200000"])[0]
    ours = json.loads(subprocess.check_output([program, backend, "spots", count, *([] if on_gpu else ["1"])]))
    speed = ours["fits_per_second" if on_gpu else "fits_per_cpu_second"]
    print_titles("On the GPU" if on_gpu else "On one core", "Fits a second", "Converged", "95% intervals that hold")
    print_row(f"Rootsweep, {int(count):,} spots", spell(speed), f"{ours['converged']:.2%}", f"{ours['within_95']:.2%}")
    peer, speed_of = ("Optimistix", optimistix_speed) if on_gpu else ("SciPy's `least_squares`", scipy_speed)
    with contextlib.suppress(ImportError):
        print_row(peer, spell(speed_of()), "", "")


if __name__ == "__main__":
    main()

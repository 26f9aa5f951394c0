#!/usr/bin/env python3
"""Gaussian spots of 5x5 points by Rootsweep, SciPy and Optimistix, and one long fit by Rootsweep.

usage: fits.py FITS_BENCH [cpu|cuda]    (a peer that is not installed is left out)
"""

import json
import subprocess
import sys
import time

import numpy as np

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

    def ours(*arguments):
        result = json.loads(subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE).stdout)
        print("Rootsweep", *arguments, result)
        return result

    one_core = ours("cpu", "spots", "200000", "1")["fits_per_cpu_second"]
    if backend == "cuda":
        ours(backend, "spots", "4000000")
    ours(backend, "long", "1000000")
    for name, speed_of in (("SciPy, one core", scipy_speed), ("Optimistix", optimistix_speed)):
        try:
            speed = speed_of()
        except ImportError:
            print(f"{name}: not installed")
            continue
        print(f"{name}: {speed:.3g} fits a second; one core of Rootsweep does {one_core / speed:.3g} times that")


if __name__ == "__main__":
    main()

"""SciPy's fsolve and Optimistix on the benchmark systems, which are written here as their users would.

usage: peers.py scipy|optimistix SYSTEM    (prints JSON; exits 3 if the peer is not installed)
"""

import json
import sys
import time
import warnings

TOLERANCE = 1e-10
MAX_ITERATIONS = 64


def cubic(xp, x):
    return xp.stack([x[0] ** 3 - 3 * x[0] * x[1] ** 2 - 1, 3 * x[0] ** 2 * x[1] - x[1] ** 3])


def katsura(xp, x):
    n = len(x) - 1
    rows = [sum(x[abs(j)] * x[abs(m - j)] for j in range(m - n, n + 1)) - x[m] for m in range(n)]
    return xp.stack([*rows, 2 * x.sum() - x[0] - 1])


def kuramoto(xp, x):
    return xp.asarray([0.1, -0.2, 0.15, 0.05, -0.12]) - xp.sin(x) - xp.sin(x[:, None] - x).sum(axis=1)


def chandrasekhar(xp, h):
    nodes = xp.arange(len(h)) + 0.5
    return h * (1 - 0.45 / len(h) * (nodes[:, None] / (nodes[:, None] + nodes)) @ h) - 1


def bratu(xp, u):
    padded = xp.pad(u, 1)
    return padded[:-2] - 2 * u + padded[2:] + xp.exp(u) / (len(u) + 1) ** 2


# The equations, the number of unknowns and their range.
SYSTEMS = {
    "cubic": (cubic, 2, -2, 2),
    "katsura3": (katsura, 4, -1, 1),
    "kuramoto6": (kuramoto, 5, -3.14159, 3.14159),
    "katsura7": (katsura, 8, -1, 1),
    "katsura11": (katsura, 12, -1, 1),
    "dense32": (chandrasekhar, 32, 0, 3),
    "tridiagonal64": (bratu, 64, 0, 4),
}


def run_scipy(equations, n, low, high):
    import numpy as np
    from scipy.optimize import fsolve

    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    starts = converged = 0
    began = time.perf_counter()
    while time.perf_counter() - began < 1:
        x = fsolve(lambda x: equations(np, x), random.uniform(low, high, n))
        starts += 1
        converged += bool(np.abs(equations(np, x)).max() < 1e-6)
    return {"speed": starts / (time.perf_counter() - began), "share": converged / starts}


def run_optimistix(equations, n, low, high):
    import jax
    import jax.numpy as jnp
    import lineax
    import optimistix

    jax.config.update("jax_enable_x64", True)
    solver = optimistix.Newton(rtol=TOLERANCE, atol=TOLERANCE, linear_solver=lineax.LU())

    def converges(start):
        x = optimistix.root_find(
            lambda x, _: equations(jnp, x), solver, start, max_steps=MAX_ITERATIONS, throw=False
        ).value
        return jnp.abs(equations(jnp, x)).max() <= TOLERANCE

    count = min(2**20, 2**26 // n**2)
    starts = jax.random.uniform(jax.random.key(0), (count, n), minval=low, maxval=high)
    share_of = jax.jit(lambda starts: jax.vmap(converges)(starts).mean())
    share_of(starts).block_until_ready()
    began = time.perf_counter()
    share = float(share_of(starts))
    return {"speed": count / (time.perf_counter() - began), "share": share}


if __name__ == "__main__":
    peer, system = sys.argv[1:]
    try:
        print(json.dumps({"scipy": run_scipy, "optimistix": run_optimistix}[peer](*SYSTEMS[system])))
    except ImportError:
        sys.exit(3)

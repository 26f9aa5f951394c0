#!/usr/bin/env python3
"""The basins of the magnetic pendulum at tolerance 1e-6, by Rootsweep and by diffrax on the same device.

usage: flows.py ROOTSWEEP [PIXELS_A_SIDE]    (prints a Markdown table; diffrax is left out if it is not installed)
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import print_row, print_titles, spell

SYSTEM = Path(__file__).resolve().parent / "systems" / "pendulum.eqs"
RUNS = 3


def run_rootsweep(program, side, *options):
    command = [program, "basins", str(SYSTEM), "--method", "flow", "--size", str(side), "--json", *options]
    return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def run_diffrax(side, attractors):
    """Follows each start to t = 100, and labels it by the nearest attractor, from 1."""
    import diffrax
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    magnets = jnp.array([[1, 0], [-0.5, 3**0.5 / 2], [-0.5, -(3**0.5) / 2]])
    places = jnp.array([attractor["x"][:2] for attractor in attractors])

    def rates(_time, state, _arguments):
        gaps = magnets - state[:2]
        pull = (gaps * ((gaps**2).sum(axis=1, keepdims=True) + 0.04) ** -1.5).sum(axis=0)
        return jnp.concatenate([state[2:], pull - 0.25 * state[:2] - 0.2 * state[2:]])

    def label(place):
        end = diffrax.diffeqsolve(
            diffrax.ODETerm(rates),
            diffrax.Tsit5(),
            0,
            100,
            0.01,
            jnp.concatenate([place, jnp.zeros(2)]),
            stepsize_controller=diffrax.PIDController(rtol=1e-6, atol=1e-6),
            max_steps=8192,
            throw=False,
        ).ys[0]
        return ((places - end[:2]) ** 2).sum(axis=1).argmin() + 1

    centres = (jnp.arange(side) + 0.5) * 6 / side - 3
    starts = jnp.stack(jnp.meshgrid(centres, centres[::-1]), axis=-1).reshape(-1, 2)
    compiled = jax.jit(jax.vmap(label)).lower(starts).compile()
    began = time.perf_counter()
    labels = compiled(starts).block_until_ready()
    return side**2 / (time.perf_counter() - began), labels.reshape(side, side)


def main():
    program, side = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1024
    answers = [run_rootsweep(program, side) for _ in range(RUNS)]
    speed = side**2 / sorted(answer["seconds"]["sweep"] for answer in answers)[RUNS // 2]
    caught = answers[0]["orbits"]["captured"] / side**2
    device = "GPU" if answers[0]["backend"] == "cuda" else "CPU"
    print_titles(f"On the {device}, at {side}x{side}", "Starts a second", "Pixels", "Rootsweep's speed-up")
    print_row("Rootsweep", spell(speed), f"{caught:.2%} reached an attractor", "")
    try:
        import numpy as np

        with tempfile.TemporaryDirectory() as folder:
            attractors = run_rootsweep(program, side, "--npy", f"{folder}/grid.npy")["attractors"]
            ours = np.load(f"{folder}/grid.npy")["root"]
        peer_speed, theirs = run_diffrax(side, attractors)
    except ImportError:
        return
    alike = (ours == np.asarray(theirs)).mean()
    print_row(
        "diffrax, to t = 100", spell(peer_speed), f"{alike:.2%} have Rootsweep's label", spell(speed / peer_speed)
    )


if __name__ == "__main__":
    main()

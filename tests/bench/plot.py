#!/usr/bin/env python3
"""Draws docs/images/speed.png from the table in docs/performance.md. It needs Matplotlib."""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[2] / "docs"
SERIES = {
    "GPU Newton, starts/s": ("Rootsweep, H100", "#0072b2"),
    "all cores, Newton, starts/s": ("Rootsweep, 16 cores", "#56b4e9"),
    "Optimistix Newton, starts/s": ("Optimistix, H100", "#e69f00"),
    "cminpack hybrj1, one core, starts/s": ("cminpack, one core", "#009e73"),
    "SciPy fsolve, starts/s": ("SciPy, one core", "#999999"),
}

section = (DOCS / "performance.md").read_text().split("\n## Sweeps")[1].split("\n#")[0]
lines = [line for line in section.splitlines() if line.startswith("|")]
rows = {cells[0]: cells[1:] for cells in ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)}
figure = Figure(figsize=(10, 4), layout="constrained")
axes = figure.subplots()
for position, (row, (label, colour)) in enumerate(SERIES.items()):
    places = [system + 0.16 * (position - 2) for system in range(len(rows[row]))]
    axes.bar(places, [float(speed) for speed in rows[row]], 0.16, label=label, color=colour)
axes.set_xticks(
    range(len(rows[""])), [f"{name}\n{size} unknowns" for name, size in zip(rows[""], rows["unknowns"], strict=True)]
)
axes.set(yscale="log", ylabel="starts a second", ylim=(10, 1e11), axisbelow=True)
axes.grid(axis="y", color="#e5e5e5")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(ncols=2, frameon=False)
figure.savefig(DOCS / "images/speed.png", dpi=100, metadata={"Software": None})

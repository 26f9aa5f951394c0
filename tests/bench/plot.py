"""The bar chart of sweep rates in docs/performance.md."""

from pathlib import Path

from matplotlib.figure import Figure

# The columns of speed.py that are drawn, with their labels and colours.
SERIES = {
    "Rootsweep's Newton": ("Rootsweep, GPU", "#0072b2"),
    "Optimistix's Newton": ("Optimistix, GPU", "#e69f00"),
    "Newton, one core": ("Rootsweep, one core", "#56b4e9"),
    "cminpack's `hybrj1`": ("cminpack, one core", "#009e73"),
    "SciPy's `fsolve`": ("SciPy, one core", "#999999"),
}


def draw_speeds(rows: list[dict[str, str]], path: Path) -> None:
    """Each row is a system. A cell begins with the starts a second, and one with no number leaves a gap."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplots()
    axes.set(yscale="log", ylabel="starts a second", ylim=(10, 1e12), axisbelow=True)
    for position, (column, (label, colour)) in enumerate(SERIES.items()):
        cells = enumerate(row.get(column, "") for row in rows)
        speeds = {place: float(cell.split()[0]) for place, cell in cells if cell[:1].isdigit()}
        if speeds:
            places = [place + 0.16 * (position - 2) for place in speeds]
            axes.bar(places, list(speeds.values()), 0.16, label=label, color=colour)
    sizes = [f"\n{row['Unknowns']} unknowns" if row.get("Unknowns") else "" for row in rows]
    axes.set_xticks(range(len(rows)), [row["System"] + size for row, size in zip(rows, sizes)])
    axes.grid(axis="y", color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=3, frameon=False, loc="upper right")
    figure.savefig(path, dpi=100, metadata={"Software": None})

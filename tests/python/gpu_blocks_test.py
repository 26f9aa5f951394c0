"""The kernels in which a block of threads shares a system, run thread by thread on the host."""

import numpy as np
import pytest
from conftest import BUILD, PROJECT, run


def linear_system(matrix, solution):
    kind = "complex" if np.iscomplexobj(matrix) else "var"

    def spelled(value):
        return f"({value.real} + ({value.imag})*i)" if kind == "complex" else f"({value})"

    rows = [" + ".join(f"{spelled(entry)}*z[{j + 1}]" for j, entry in enumerate(row)) for row in matrix]
    return f"{kind} z[1..{len(matrix)}]\n" + "\n".join(f"{a} = {spelled(b)}" for a, b in zip(rows, matrix @ solution))


@pytest.mark.parametrize("size, is_complex", [(23, False), (37, False), (19, True)])
@pytest.mark.parametrize("diagonal", [1, 1e-12, 0])
def test_one_step_solves_a_linear_system_whatever_its_pivots(gpu, tmp_path, size, is_complex, diagonal):
    random = np.random.default_rng(size)
    matrix, solution = (
        random.normal(size=shape) + (1j * random.normal(size=shape) if is_complex else 0)
        for shape in ((size, size), size)
    )
    matrix[np.diag_indices(size)] *= diagonal
    (tmp_path / "linear.eqs").write_text(linear_system(matrix, solution))
    found, _ = gpu.rootsweep("trace", tmp_path / "linear.eqs", "--method", "newton", "--backend", "cuda")
    # The second step takes the rows in the order that the first one left.
    steps = [np.ravel(x) for x in found["path"][1:]]
    assert len(steps) == 2 and "launch block" in gpu.log
    for step in steps:
        assert step == pytest.approx(solution.view(float), abs=1e-9)


@pytest.mark.parametrize("method", ["newton", "damped"])
def test_a_block_s_starts_end_where_the_cpu_s_do(gpu, method):
    text = """let n = 20; var x[1..n] in [-3, 3]
    for i in 1..n: x[n + 1 - i]^2 + sum(j in 1..n, j == i ? 0 : x[j]/(50*i + j)) = 1 + i/n"""
    words = ["solve", "-e", text, "--starts", "12", "--method", method, "--backend"]
    on_gpu, on_cpu = (gpu.rootsweep(*words, backend)[0] for backend in ("cuda", "cpu"))
    assert "launch block" in gpu.log and len(on_gpu["roots"]) == 12
    assert [root["x"] for root in on_gpu["roots"]] == [root["x"] for root in on_cpu["roots"]]


@pytest.mark.parametrize(
    "check",
    [
        "a_warp_never_loses_a_planted_root:cuda",
        "a_large_linear_system_needs_no_split:cuda",
        "compiled_kernel_closes_in_on_every_root:cuda:bratu12, by warps",
    ],
)
def test_a_warp_proves(gpu, check):
    program = BUILD / "tests/bin/proof_pruner_test"
    if not program.exists():
        pytest.skip("the tests that need Qt were not built")
    gpu.set(processors=1, memory=1e10)
    assert "3 passed, 0 failed, 0 skipped" in run(program, check, env=gpu.variables, cwd=PROJECT).stdout
    assert "launch block" in gpu.log


def test_a_block_solves_and_certifies_a_large_system(gpu, tmp_path):
    text = """param a = 1; var u[1..132] = 1 in [0, 3]
    for k in 1..132: 3*u[k] + u[k]^3 - sin(u[k - mod(k - 1, 4) + mod(k, 4)] - a) = 3*a + a^3"""
    loads = np.linspace(0.5, 2, 24)
    np.savetxt(tmp_path / "loads.csv", loads, header="a", comments="")
    words = ["batch", "-e", text, "--table", tmp_path / "loads.csv", "--from-guess"]
    assert gpu.rootsweep(*words)[0]["backend"] == "cpu" and gpu.log == ""
    gpu.set(processors=1, memory=1e10)
    found, _ = gpu.rootsweep(*words, "--backend", "cuda")
    assert found["backend"] == "cuda" and "launch block" in gpu.log
    for point, load in zip(found["points"], loads, strict=True):
        (root,) = point["roots"]
        assert root["status"] == "certified" and root["x"] == pytest.approx([load] * 132, rel=1e-14)
    found, _ = gpu.rootsweep("solve", "-e", text, "--starts", "24", "--backend", "cuda")
    assert found["backend"] == "cuda" and [root["hits"] for root in found["roots"]] == [24]


def test_a_block_needs_no_help_from_the_host(gpu):
    check = "the_kernel_damps_its_steps_and_sees_a_jump:cuda"
    program = BUILD / "tests/bin/roots_sparse_test"
    if not program.exists():
        pytest.skip("the tests that need Qt were not built")
    gpu.set(processors=1, memory=1e10)
    assert "3 passed, 0 failed, 0 skipped" in run(program, check, env=gpu.variables, cwd=PROJECT).stdout

#!/usr/bin/env python3
"""Proves the global minimum of each text in a folder with `rootsweep solve --prove` and with SCIP, as a Markdown table.

It needs PySCIPOpt (conda-forge has it). SCIP gets the same ranges and the same gap of 1e-9, but keeps its own
tolerance of 1e-6 for constraints and computes in plain doubles, so its "optimal" is the weaker claim. Rootsweep starts
with an empty kernel cache, so its time includes compiling and the search for all the local minima.

The texts may use `data`, `var`, `let`, `fit`, `minimize`, `sum(k in 1..n, ...)`, equations and inequalities.
"""

import argparse
import ast
import csv
import json
import math
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional

import pyscipopt

GAP = 1e-9
Names = dict[str, Any]


class Outcome(NamedTuple):
    verdict: str
    value: Optional[float] = None
    seconds: Optional[float] = None

    def cells(self) -> str:
        value = "" if self.value is None else f"{self.value:.10g}"
        return f"{self.verdict} | {value} | {'' if self.seconds is None else f'{self.seconds:.2f}'}"


def function(name: str) -> Callable[[Any], Any]:
    return lambda x: getattr(math if isinstance(x, (int, float)) else pyscipopt, name)(x)


FUNCTIONS = {name: function(name) for name in ("exp", "log", "sqrt", "sin", "cos")}


def power(base: Any, exponent: Any) -> Any:
    """SCIP has only constant exponents."""
    if isinstance(exponent, (int, float)):
        # As a general expression, or PySCIPOpt would multiply a polynomial out.
        return (base if isinstance(base, (int, float)) else pyscipopt.scip.buildGenExprObj(base)) ** exponent
    return pyscipopt.exp(exponent * FUNCTIONS["log"](base))


def value_of(node: ast.expr, names: Names) -> Any:
    """Raises KeyError for what SCIP lacks."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.Subscript):
        return value_of(node.value, names)[value_of(node.slice, names)]
    if isinstance(node, ast.UnaryOp):
        return (-1 if isinstance(node.op, ast.USub) else 1) * value_of(node.operand, names)
    if isinstance(node, ast.BinOp):
        operations: dict[type, Callable[[Any, Any], Any]] = {
            ast.Add: lambda a, b: a + b,
            ast.Sub: lambda a, b: a - b,
            ast.Mult: lambda a, b: a * b,
            ast.Div: lambda a, b: a / b,
            ast.Pow: power,
        }
        return operations[type(node.op)](value_of(node.left, names), value_of(node.right, names))
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        raise KeyError(ast.unparse(node))
    if node.func.id == "sum":
        index, first, last = (value_of(part, names) for part in node.args[:3])
        return sum(value_of(node.args[3], names | {index: k}) for k in range(first, last + 1))
    return FUNCTIONS[node.func.id](value_of(node.args[0], names))


def formula(text: str, names: Names) -> Any:
    text = re.sub(r"sum\((\w+) in (\w+)\.\.(\w+),", r"sum('\1', \2, \3,", text).replace("^", "**")
    return value_of(ast.parse(text.strip(), mode="eval").body, names)


def scip_model(path: Path) -> Any:
    model = pyscipopt.Model()
    names: Names = {"pi": math.pi}
    rows: list[Names] = [{}]
    objective = 0
    for line in filter(None, (line.split("#")[0].strip() for line in path.read_text().splitlines())):
        word, _, rest = line.partition(" ")
        if word == "data":
            with (path.parent / rest.split('"')[1]).open() as file:
                rows = [{title: float(cell) for title, cell in row.items()} for row in csv.DictReader(file)]
        elif word == "var":
            declared, ends = rest.split(" in [")
            low, high = (formula(end, names) for end in ends.split("]")[0].split(","))
            for name, count in re.findall(r"(\w+)(?:\[1\.\.(\d+)\])?", declared):
                variables = {k + 1: model.addVar(lb=low, ub=high) for k in range(int(count or 1))}
                names[name] = variables if count else variables[1]
        elif word == "let":
            name, text = rest.split("=")
            for row in rows:
                row[name.strip()] = formula(text, names | row)
        elif word == "fit":
            for row in rows:
                left, right = (formula(side, names | row) for side in rest.split("="))
                residual = model.addVar(lb=None)
                model.addCons(residual == right - left)
                objective += residual**2
        elif word == "minimize":
            objective = formula(rest, names | rows[0])
        else:
            left, relation, right = re.split(r"([<>]=?|=)", line)
            gap = formula(f"({left}) - ({right})", names | rows[0])
            model.addCons(gap == 0 if relation == "=" else gap <= 0 if "<" in relation else gap >= 0)
    bound = model.addVar(lb=None)
    model.addCons(bound >= objective)
    model.setObjective(bound)
    return model


def with_scip(path: Path, limit: float) -> Outcome:
    try:
        model = scip_model(path)
    except KeyError as missing:
        return Outcome(f"has no {missing.args[0]}")
    model.hideOutput()
    model.setParams({"limits/time": limit, "limits/gap": GAP})
    began = time.perf_counter()
    try:
        model.optimize()
    except Exception:  # PySCIPOpt reports every failure of the solver as this.
        return Outcome("failed")
    verdict = {"optimal": "yes", "gaplimit": "yes", "timelimit": "no"}.get(model.getStatus(), model.getStatus())
    return Outcome(verdict, model.getObjVal() if model.getNSols() else None, time.perf_counter() - began)


def with_rootsweep(command: list[str], path: Path, limit: float) -> Outcome:
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        run = subprocess.run(
            [command[0], "solve", str(path), "--json", "--prove", "--time-limit", str(limit), *command[1:]],
            env=os.environ | {"ROOTSWEEP_CACHE_DIR": cache},
            capture_output=True,
            check=True,
        )
        seconds = time.perf_counter() - began
    result = json.loads(run.stdout)
    return Outcome("yes" if result["complete"] else "no", next((m["value"] for m in result["minima"]), None), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to Rootsweep.", allow_abbrev=False)
    parser.add_argument("rootsweep")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    arguments, options = parser.parse_known_args()
    paths = [path for path in sorted(arguments.folder.glob("*.eqs")) if re.search(arguments.only, path.stem)]
    print("| Case | Proved | Value | Seconds | By SCIP | Value | Seconds |\n|---|---|---|---|---|---|---|")
    proved = proved_by_scip = 0
    for path in paths:
        own = with_rootsweep([arguments.rootsweep, *options], path, arguments.time_limit)
        peer = with_scip(path, arguments.time_limit)
        proved += own.verdict == "yes"
        proved_by_scip += peer.verdict == "yes"
        print(f"| {path.stem} | {own.cells()} | {peer.cells()} |", flush=True)
    print(f"\nOf {len(paths)}, Rootsweep proved {proved} and SCIP {proved_by_scip}, in {arguments.time_limit:g} s each")


if __name__ == "__main__":
    main()

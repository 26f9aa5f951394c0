#!/usr/bin/env python3
"""Times `rootsweep solve --prove --time-limit 20` on the literature cases, as a Markdown table.

Usage: prove_times.py ROOTSWEEP [OPTION...], for example with --backend cpu, or --starts 0.
Each case starts with an empty kernel cache, so compiling is included.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "cases" / "literature"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    expected = json.loads((CASES / "expected.json").read_text())
    proved = 0
    print("| Case | Roots | Complete | Seconds |\n|---|---|---|---|")
    for name, case in expected.items():
        command = [sys.argv[1], "solve", str(CASES / f"{name}.eqs"), "--json"]
        command += ["--prove", "--time-limit", "20"]
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"ROOTSWEEP_CACHE_DIR": cache}
            began = time.perf_counter()
            run = subprocess.run(command + sys.argv[2:], env=environment, capture_output=True, check=True)
            seconds = time.perf_counter() - began
        result = json.loads(run.stdout)
        if result["complete"] and len(result["roots"]) != len(case["roots"]):
            sys.exit(f"{name}: proved {len(result['roots'])} roots, but there are {len(case['roots'])}")
        proved += result["complete"]
        verdict = "yes" if result["complete"] else "no"
        print(f"| {name} | {len(result['roots'])} | {verdict} | {seconds:.2f} |", flush=True)
    print(f"\n{proved} of {len(expected)} proved")


if __name__ == "__main__":
    main()

"""Run groups of benchmarks, each in its own process, and rewrite the tables of docs/benchmarks.md."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.page import update_page
from benchmarks.timing import SMOKE_VARIABLE

ROOT = Path(__file__).parents[1]
# The peers need older libraries than the package, so their groups run in another environment.
PEER_GROUPS = ("peers", "classifiers")
GROUPS = (*PEER_GROUPS, "readers", "features", "models", "commands", "widgets")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", choices=GROUPS, help="by default, all")
    parser.add_argument("--peer-python", default=ROOT / ".venv-bench/bin/python", help="an interpreter with the peers")
    parser.add_argument("--smoke", action="store_true", help="use tiny inputs and save nothing")
    arguments = parser.parse_args()

    environment = os.environ | ({SMOKE_VARIABLE: "1"} if arguments.smoke else {})
    failed_groups = []
    for group in arguments.groups or GROUPS:
        python = arguments.peer_python if group in PEER_GROUPS else sys.executable
        start_time = time.perf_counter()
        if subprocess.run([python, "-m", f"benchmarks.{group}"], cwd=ROOT, env=environment, check=False).returncode:
            failed_groups.append(group)
        print(f"{group}: {time.perf_counter() - start_time:.0f} s\n", flush=True)
        update_page()
    if failed_groups:
        print(f"Groups with failures: {', '.join(failed_groups)}", file=sys.stderr)
    return bool(failed_groups)


if __name__ == "__main__":
    sys.exit(main())

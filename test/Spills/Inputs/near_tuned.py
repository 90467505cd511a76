"""near_tuned.py TUNED NEW: no kernel of NEW may be modelled over 10% slower than in TUNED."""

import json
import subprocess
import sys

diff = subprocess.run(["tandem", "diff", "--json", *sys.argv[1:]], capture_output=True, text=True)
ratios = {kernel["name"]: kernel["ratio"] for kernel in json.loads(diff.stdout)["kernels"]}
if max(ratios.values()) > 1.1:
    sys.exit(f"too far from the tuned code: {ratios}")

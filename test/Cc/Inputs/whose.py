"""whose.py tandem|host FILE...: succeeds if that compiler made all gfx11 kernels in the files."""

import json
import subprocess
import sys

for path in sys.argv[2:]:
    report = json.loads(subprocess.check_output(["tandem", "report", "--json", path]))
    makers = {"tandem" if kernel["tandem"] else "host" for kernel in report["kernels"]}
    if makers != {sys.argv[1]}:
        sys.exit(f"{path} holds code of {sorted(makers)}")

"""Prints the first line that each command writes to a terminal, and to a pipe.

Progress starts after a second. The code comes through a FIFO and is held back for longer than
that, so the outcome does not depend on how fast the machine is.
"""

import contextlib
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

code = Path(sys.argv[1])


def first_line(case):
    command, sink = case
    fifo = f"{command}-{sink}"
    os.mkfifo(fifo)
    reader, writer = os.openpty() if sink == "terminal" else os.pipe()
    second = [code] if command in ("diff", "equiv") else []
    process = subprocess.Popen(["tandem", command, fifo, *second], stdout=writer, stderr=writer)
    os.close(writer)
    # This returns once the command has opened its input, and so has started its clock.
    with open(fifo, "wb") as stream:
        time.sleep(1.1)
        stream.write(code.read_bytes())
    output = b""
    # A terminal ends with an error, not with an empty read.
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            output += chunk
    assert process.wait() == 0, output
    return f"{command} {sink}: " + output.decode().replace("\r\x1b[K", "<erase>").splitlines()[0]


commands = ["check", "report", "diff", "equiv"]
cases = [(command, sink) for command in commands for sink in ("terminal", "pipe")]
with ThreadPoolExecutor(len(cases)) as pool:
    print(*pool.map(first_line, cases), sep="\n")

"""Prints the figures of `tandem report --json` that the tests of the model check."""

import json
import sys

for kernel in json.load(sys.stdin)["kernels"]:
    print("kernel", kernel["name"])
    for loop in kernel["loops"]:
        print(f"  loop: {loop['trips']:g} trips, {loop['trips_from']}")
    for access in kernel["accesses"]:
        print("  {space}: {pattern}, {passes:g} passes, {executions:g} times, "
              "round trip {round_trip}".format(**access))
    memory = kernel["memory"]
    print(f"  {memory['valu_operations_per_work_item']:.0f} VALU operations")
    print(f"  {memory['bytes_per_work_item']:g} bytes")
    print(f"  footprint {memory['footprint_bytes'] / 2**20:.0f} MiB")
    for level in memory["levels"]:
        print(f"  {level['name']} gets {level['assumed_share']:.2f}")

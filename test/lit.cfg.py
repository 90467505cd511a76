# flake8: noqa: F821 (lit provides `config`)
import os
import resource
import shutil
import sys

import lit.formats

config.name = "Tandem"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".ll", ".mir", ".cl", ".hip", ".s", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)

# Tests try oversized inputs. If a guard regresses, its test must fail before the machine does.
memory_cap = 3 << 30
soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
if soft == resource.RLIM_INFINITY or soft > memory_cap:
    resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, hard))

plugin = os.path.join(config.build_dir, "lib", "libTandem.so")
opencl = "clang -target amdgcn-amd-amdhsa -nogpulib -O3"
hip = "clang -x hip -nogpulib -nogpuinc -O3"
config.substitutions += [
    ("%plugin", plugin),
    ("%llc", f"llc -load-pass-plugin={plugin} -verify-machineinstrs"),
    ("%opt", f"opt -load-pass-plugin={plugin}"),
    ("%stock_cl", opencl),
    ("%stock_hip", hip),
    ("%cl", f"{opencl} -fpass-plugin={plugin}"),
    ("%hip", f"{hip} -fpass-plugin={plugin}"),
    ("%status", f"bash {config.test_source_root}/Commands/Inputs/status.sh"),
    ("%cmake", config.cmake),
    ("%python", sys.executable),
    ("%root", config.source_dir),
    ("%build", config.build_dir),
]

if shutil.which("dpkg-deb"):
    config.available_features.add("dpkg")
if shutil.which("chromium"):
    config.available_features.add("chromium")
    browser = f"bash {config.test_source_root}/Commands/Inputs/chromium.sh"
    config.substitutions.append(("%chromium", browser))

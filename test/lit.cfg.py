# flake8: noqa: F821 (lit provides `config` and `lit_config`)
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
# Without these, tests would fail one by one with messages that hide the cause. Each has the Debian
# package that holds it. LLVM's programs must be LLVM 22's, and not others on the PATH.
llvm_programs = {
    "clang-22": "clang clang++",
    "clang-tools-22": "clang-offload-bundler clang-linker-wrapper",
    "lld-22": "lld ld.lld",
    "llvm-22": "llc opt llvm-ar llvm-dwarfdump llvm-extract llvm-link llvm-mc llvm-objcopy "
    "llvm-objdump llvm-readelf llvm-strip",
    "llvm-22-tools": "FileCheck count not split-file",
}
other_programs = {
    "bash": "bash",
    "cmake": "cmake cpack",
    "make": "make",
    "ninja-build": "ninja",
    "z3": "z3",
}
missing = [
    f"{program} (package {package})"
    for programs, path in [(llvm_programs, config.llvm_tools_dir), (other_programs, None)]
    for package, names in programs.items()
    for program in names.split()
    if not shutil.which(program, path=path)
]
if missing:
    lit_config.fatal(f"the tests need {', '.join(missing)}; utils/setup.sh installs what they need")

# Users get a warning and safe code where a proof fails, but a test must fail.
config.environment["TANDEM_STRICT"] = "1"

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
    ("%llc", f"llc -load-pass-plugin={plugin} -verify-machineinstrs -tandem-verify-each"),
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
if config.assertions:
    config.available_features.add("assertions")

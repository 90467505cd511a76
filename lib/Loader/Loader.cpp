//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// libTandem.so, the file that users name. LLVM loads a plugin of any version
/// and may then hang, so this one links no LLVM: it checks the host's, and
/// only then opens the real plugin beside it.
//===----------------------------------------------------------------------===//

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Compiler.h"
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <string>

namespace llvm {
class PassBuilder;
} // namespace llvm

/// A library that is being loaded has no way to fail but to end the process. A
/// compiler must fail, or it would give stock code. A Python program can go on.
static void refuse(const std::string &Reason) {
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized")) {
    std::fprintf(stderr, "tandem: warning: Tandem stays inactive: %s\n",
                 Reason.c_str());
    return;
  }
  std::fprintf(stderr, "tandem: error: %s\n", Reason.c_str());
  std::_Exit(1);
}

static bool checkHost() {
  const std::string Ours = std::to_string(LLVM_VERSION_MAJOR);
  std::string Host = "another copy of LLVM";
  unsigned Major = 0, Minor = 0, Patch = 0;
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  if (auto Get =
          reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    Get(&Major, &Minor, &Patch);
  if (Major && Major != LLVM_VERSION_MAJOR)
    Host = "LLVM " + std::to_string(Major) + "." + std::to_string(Minor);
  // With a second copy of LLVM, the passes would register in the wrong one.
  else if (dlopen(TANDEM_LLVM_LIBRARY, RTLD_LAZY | RTLD_NOLOAD))
    return true;
  refuse("this plugin needs the shared library of LLVM " + Ours +
         ", but this program uses " + Host + ". Use clang-" + Ours +
         ", or emit LLVM IR and compile that with 'tandem compile', as "
         "'tandem cc' and 'tandem exec' do");
  return false;
}

/// \returns the real plugin's llvmGetPassPluginInfo, or null.
static void *openCore() {
  if (!checkHost())
    return nullptr;
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&openCore), &Self);
  std::error_code Ignored;
  std::filesystem::path Path =
      std::filesystem::canonical(Self.dli_fname, Ignored);
  void *Core = dlopen(Path.replace_filename(TANDEM_CORE).c_str(), RTLD_LAZY);
  if (Core)
    return dlsym(Core, "llvmGetPassPluginInfo");
  refuse(std::string(TANDEM_CORE " must lie beside the plugin: ") + dlerror());
  return nullptr;
}

// Opened at once, because `-load` never asks for the plugin's info.
static void *const CoreInfo = openCore();

namespace {
/// A plugin's info up to LLVM 21. A later LLVM rejects it by its version.
struct FirstApiInfo {
  uint32_t ApiVersion;
  const char *Name, *Version;
  void (*RegisterCallbacks)(llvm::PassBuilder &);
};
} // namespace

static FirstApiInfo inactiveInfo() {
  return {1, "Tandem", "inactive", [](llvm::PassBuilder &) {}};
}

extern "C" void *chooseInfoFunction() {
  return CoreInfo ? CoreInfo : reinterpret_cast<void *>(&inactiveInfo);
}

// The two functions return structures of different sizes, and an older host has
// room only for the smaller. So dlsym() is made to return the right function.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT void llvmGetPassPluginInfo()
    __attribute__((ifunc("chooseInfoFunction")));

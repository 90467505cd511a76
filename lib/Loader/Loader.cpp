//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// libTandem.so, the file that users name. LLVM loads a plugin of any version
/// and may then hang, so this one links no LLVM: it checks the host's, and
/// only then opens the real plugin beside it.
//===----------------------------------------------------------------------===//

#include "llvm/Config/llvm-config.h"
#include "llvm/Plugins/PassPlugin.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <string>

/// A library that is being loaded has no way to fail but to end the process.
[[noreturn]] static void refuse(const std::string &Reason) {
  std::fprintf(stderr, "tandem: error: %s\n", Reason.c_str());
  std::_Exit(1);
}

static void checkHost() {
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
    return;
  refuse("this plugin needs the shared library of LLVM " + Ours +
         ", but this program uses " + Host + ". Use clang-" + Ours +
         ", or emit LLVM IR and compile that with llc-" + Ours +
         " and the plugin");
}

static void *openCore() {
  checkHost();
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&openCore), &Self);
  std::error_code Ignored;
  std::filesystem::path Path =
      std::filesystem::canonical(Self.dli_fname, Ignored);
  void *Core = dlopen(Path.replace_filename(TANDEM_CORE).c_str(), RTLD_LAZY);
  if (!Core)
    refuse(std::string(TANDEM_CORE " must lie beside the plugin: ") +
           dlerror());
  return Core;
}

// Opened at once, because `-load` never asks for the plugin's info.
static void *const Core = openCore();

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return reinterpret_cast<decltype(&llvmGetPassPluginInfo)>(
      dlsym(Core, "llvmGetPassPluginInfo"))();
}

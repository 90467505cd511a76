//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The two ways in which the shim gets between a program and comgr.
///
/// A program that links comgr finds the shim's amd_comgr_do_action first.
/// hiprtc, OpenCL and tinygrad instead open comgr, by name or by path, and ask
/// dlsym for the function; so the shim defines dlsym too. Either way the
/// program loads the comgr that it would load without Tandem, and other
/// programs load none.
//===----------------------------------------------------------------------===//

#include "Action.h"
#include <atomic>
#include <dlfcn.h>
#include <mutex>

using namespace tandem::comgr;

#define EXPORT extern "C" __attribute__((visibility("default")))

static constexpr char ActionSymbol[] = "amd_comgr_do_action";

using Lookup = void *(void *Scope, const char *Name);

/// The dlsym that the program would call without the shim. Allocators and
/// sanitizers get here before any constructor has run.
static Lookup *nextDlsym() {
  static std::atomic<Lookup *> Next{nullptr};
  if (!Next) {
    const char *Version = __GLIBC_PREREQ(2, 34) ? "GLIBC_2.34" : "GLIBC_2.2.5";
    auto *System =
        reinterpret_cast<Lookup *>(dlvsym(RTLD_NEXT, "dlsym", Version));
    Next = reinterpret_cast<Lookup *>(System(RTLD_NEXT, "dlsym"));
  }
  return Next;
}

/// A sanitizer's strcmp is not ready when that sanitizer first calls dlsym.
static bool isActionSymbol(const char *Name) {
  for (char Letter : ActionSymbol)
    if (*Name++ != Letter)
      return false;
  return true;
}

/// A handle for the library that holds \p Address. It is never closed.
static void *libraryOf(const void *Address) {
  Dl_info Info;
  return dladdr(Address, &Info)
             ? dlopen(Info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
             : nullptr;
}

static std::optional<Library> findComgr(void *Scope) {
  void *Action = nextDlsym()(Scope, ActionSymbol);
  if (!Action)
    return std::nullopt;
  // Another preloaded library may define the action, but not the rest.
  void *Comgr = libraryOf(nextDlsym()(Scope, "amd_comgr_get_version"));
  return Library(reinterpret_cast<DoAction *>(Action), Comgr);
}

// A function pointer carries no state, so each comgr has its own entry point.
static constexpr size_t MaxLibraries = 4;
static std::optional<Library> Libraries[MaxLibraries];

template <size_t Index>
static Status entryPoint(int Kind, Handle Info, Handle Inputs, Handle Results) {
  return doAction(*Libraries[Index], Kind, Info, Inputs, Results);
}

__attribute__((noinline)) static void *hookedAction(void *Scope) {
  static constexpr DoAction *EntryPoints[MaxLibraries] = {
      entryPoint<0>, entryPoint<1>, entryPoint<2>, entryPoint<3>};
  std::optional<Library> Comgr = findComgr(Scope);
  if (!Comgr)
    return nullptr;
  static std::mutex Mutex;
  std::lock_guard Lock(Mutex);
  for (size_t I = 0; I < MaxLibraries; ++I) {
    if (!Libraries[I])
      Libraries[I].emplace(*Comgr);
    if (Libraries[I]->Original == Comgr->Original)
      return reinterpret_cast<void *>(EntryPoints[I]);
  }
  return reinterpret_cast<void *>(Comgr->Original);
}

EXPORT void *dlsym(void *Scope, const char *Name) noexcept {
  if (Scope != RTLD_DEFAULT && Scope != RTLD_NEXT && isActionSymbol(Name))
    return hookedAction(Scope);
  // This must be a tail call: the return address tells the system's dlsym which
  // library is asking, and RTLD_NEXT starts from there.
  return reinterpret_cast<void *(*)(void *, const char *) noexcept>(
      nextDlsym())(Scope, Name);
}

// NOLINTNEXTLINE(readability-identifier-naming)
EXPORT Status amd_comgr_do_action(int Kind, Handle Info, Handle Inputs,
                                  Handle Results) {
  // RTLD_NEXT misses a comgr that came with a library opened as RTLD_LOCAL.
  for (void *Scope : {RTLD_NEXT, libraryOf(__builtin_return_address(0))})
    if (std::optional<Library> Comgr = Scope ? findComgr(Scope) : std::nullopt)
      return doAction(*Comgr, Kind, Info, Inputs, Results);
  return Failure;
}

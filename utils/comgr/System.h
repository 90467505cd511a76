//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The shim's dealings with the system: files, the cache, and `tandem compile`.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_COMGR_SYSTEM_H
#define TANDEM_UTILS_COMGR_SYSTEM_H

#include "Comgr.h"

namespace tandem::comgr {

/// The value of an environment variable, or empty.
std::string variable(const char *Name);

enum class Verdict {
  /// Use the code that `tandem compile` chose.
  Chosen,
  /// Let comgr do the whole action.
  Declined,
  /// Fail the action. The cause has been printed.
  Failed
};

/// Says why Tandem cannot be used: as a warning, or under --strict as an error.
Verdict decline(const std::string &Reason);

/// Runs `tandem compile`. \p Code is comgr's own code for \p Bitcode on entry,
/// and the code to use on return.
Verdict runTandem(const Words &Flags, const File &Bitcode, std::string &Code);

/// comgr 3 caches what clang writes. Tandem's code is made outside clang and so
/// never gets into those entries; it has its own, in the same folder.
class CacheEntry {
public:
  CacheEntry(const Library &Comgr, const Words &Flags, const File &Bitcode);

  std::optional<std::string> load() const;
  void store(const std::string &Code) const;

private:
  /// All that decides the code. The file starts with it, so a weak hash is
  /// enough for the file's name.
  std::string Key;
  /// Empty if comgr has no cache.
  std::string Path;
};

} // namespace tandem::comgr

#endif // TANDEM_UTILS_COMGR_SYSTEM_H

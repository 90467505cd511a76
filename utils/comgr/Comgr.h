//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The part of AMD's Code Object Manager (comgr) that the shim uses. The
/// declarations are our own, so that one build serves comgr 2 and 3.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_COMGR_COMGR_H
#define TANDEM_UTILS_COMGR_COMGR_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tandem::comgr {

using Words = std::vector<std::string>;

/// Names a data object, a data set or an action's info.
struct Handle {
  uint64_t Value = 0;
};

enum Status : int { Success = 0, Failure = 1 };
enum class DataKind : int { Log = 5, Bitcode = 6, Relocatable = 7 };

/// The type of amd_comgr_do_action.
using DoAction = Status(int Kind, Handle Info, Handle Inputs, Handle Results);

/// The actions that generate code. comgr 3 gave them new numbers.
struct ActionKinds {
  int BitcodeToRelocatable;
  int SourceToRelocatable;
};

/// A copy of a data object.
struct File {
  std::string Name;
  std::string Bytes;
};

struct Outputs {
  std::vector<File> Relocatables;
  std::vector<File> Logs;
};

/// One comgr in this process. There may be several, as Python packages bring
/// their own.
class Library {
public:
  /// \p Scope is a handle for dlsym in which the rest of comgr is found.
  Library(DoAction *Original, void *Scope) : Original(Original), Scope(Scope) {}

  size_t majorVersion() const;
  /// Nothing for a version that the shim does not know.
  std::optional<ActionKinds> actionKinds() const;

  /// Such as "amdgcn-amd-amdhsa--gfx1100", or empty.
  std::string isaName(Handle Info) const;
  /// Nothing if they were set as one string, which comgr 2 still allows.
  std::optional<Words> options(Handle Info) const;

  /// Runs an action with other options, and then puts \p Info's own back.
  std::optional<Outputs> run(int Kind, Handle Info, const Words &Options,
                             Handle Inputs) const;
  std::optional<Outputs> run(int Kind, Handle Info, const Words &Options,
                             const File &Bitcode) const;

  Status add(Handle Set, DataKind Kind, const std::vector<File> &Files) const;

  DoAction *const Original;

private:
  template <typename... Types>
  bool call(const char *Name, Types... Arguments) const;
  template <typename... Types>
  std::optional<std::string> readString(const char *Name,
                                        Types... Arguments) const;
  std::optional<std::vector<File>> read(Handle Set, DataKind Kind) const;
  bool setOptions(Handle Info, const Words &Options) const;

  void *const Scope;
};

} // namespace tandem::comgr

#endif // TANDEM_UTILS_COMGR_COMGR_H

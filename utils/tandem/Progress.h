//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Shows on a terminal how far a long command has come.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_PROGRESS_H
#define TANDEM_UTILS_TANDEM_PROGRESS_H

#include "llvm/ADT/Twine.h"
#include <chrono>

namespace tandem {

/// One line on standard error, which each update replaces and the destructor
/// clears. Nothing appears in the first second, or in a file or a pipe.
class Progress {
public:
  Progress() = default;
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { clear(); }

  /// \p Text must be short enough for one line.
  void show(const llvm::Twine &Text);
  /// As in "file 2 of 9, kernel 31". Both indices count from 0.
  void showFile(size_t FileIndex, size_t NumFiles, llvm::StringRef Item,
                size_t ItemIndex);
  /// Call this before other output.
  void clear();

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Next = Clock::now() + std::chrono::seconds(1);
  bool IsShown = false;
};

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_PROGRESS_H

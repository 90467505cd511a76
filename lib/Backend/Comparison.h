//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tandem's code against the host's, by findings and by modelled cycles.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_BACKEND_COMPARISON_H
#define TANDEM_LIB_BACKEND_COMPARISON_H

#include "tandem/Backend/Job.h"
#include "tandem/Object/CodeObject.h"
#include "tandem/Support/Options.h"
#include "llvm/Support/JSON.h"

namespace tandem {

/// Names from a user's file need not be UTF-8, as JSON must.
inline std::string asUtf8(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

/// Nothing if \p Code is not one gfx11 code object that LLVM 22 can read whole.
std::optional<CodeObject> readWhole(llvm::MemoryBufferRef Code,
                                    llvm::StringRef Chip);

/// The findings of `tandem check`.
unsigned countFindings(const CodeObject &Object);

struct CycleComparison {
  /// The log's entry for each kernel.
  llvm::json::Array Kernels;
  /// By the geometric mean of modelled cycles.
  bool HostIsFaster = false;
};

/// Nothing unless both have the same kernels, and at least one.
std::optional<CycleComparison> compareCycles(const CodeObject &Ours,
                                             const CodeObject &Host,
                                             const Options &Chosen);

} // namespace tandem

#endif // TANDEM_LIB_BACKEND_COMPARISON_H

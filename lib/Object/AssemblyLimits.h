//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A few lines of assembly can ask for endless text or data. LLVM's assembler
/// would try to produce it; these checks refuse first.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H
#define TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/Support/Error.h"

namespace llvm {
class MCAsmParser;
class MCAssembler;
namespace vfs {
class FileSystem;
} // namespace vfs
} // namespace llvm

namespace tandem {

/// Counts the text that macros, repetitions and included files add.
class ExpansionBudget {
public:
  /// Call it before LLVM reads the operands of each statement, and parse no
  /// further after a failure.
  llvm::Error admit(llvm::MCAsmParser &Parser, llvm::StringRef Directive);

private:
  unsigned NumBuffers = 1;
  uint64_t Bytes = 0;
};

/// Opens only regular files that are within the limit on assembly.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeIncludeFileSystem();

/// Refuses fills and alignments that would take long to write.
llvm::Error checkAssembledSize(const llvm::MCAssembler &Assembler);

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-mark: records in a code object how Tandem compiled it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ANNOTATIONS_WRITEBUILDNOTE_H
#define TANDEM_ANNOTATIONS_WRITEBUILDNOTE_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace tandem {

/// Adds one build note for each set of options that the gfx11 functions of \p M
/// have.
/// \returns whether there is such a function.
bool writeBuildNotes(llvm::Module &M, const llvm::TargetMachine &TM,
                     llvm::StringRef Version);

} // namespace tandem

#endif // TANDEM_ANNOTATIONS_WRITEBUILDNOTE_H

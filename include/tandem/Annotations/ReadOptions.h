//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Brings options from source annotations into the IR, and checks all options.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ANNOTATIONS_READOPTIONS_H
#define TANDEM_ANNOTATIONS_READOPTIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace tandem {

/// Copies each annotate("tandem:...") string to its function's attribute, and
/// reports each bad option string as an error, once however often this runs.
/// Every IR pass that can run alone calls this first.
/// \returns whether the module changed.
bool readOptions(llvm::Module &M);

/// Warns if llc is about to use a pipeline that plugins cannot extend.
void warnIfBackendIsClosed(llvm::Module &M);

} // namespace tandem

#endif // TANDEM_ANNOTATIONS_READOPTIONS_H

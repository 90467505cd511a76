//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The mark that says which functions Tandem compiled, and with which options.
/// It is an .ident string, which assemblers and linkers keep in .comment.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_MARK_H
#define TANDEM_OBJECT_MARK_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

/// The mark for the functions with these symbol names.
std::string formatMark(llvm::StringRef Version, llvm::StringRef Options,
                       llvm::ArrayRef<std::string> Functions);

/// Records in \p Object what the marks in a .comment section say.
void applyMarks(llvm::StringRef Comments, CodeObject &Object);

} // namespace tandem

#endif // TANDEM_OBJECT_MARK_H

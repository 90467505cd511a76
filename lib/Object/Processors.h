//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which processor a piece of code is for, in the words of any version of LLVM.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_PROCESSORS_H
#define TANDEM_LIB_OBJECT_PROCESSORS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace tandem {

/// The processor of an AMDGPU ELF file; nothing for any other file.
std::optional<std::string> processorOfElf(llvm::StringRef Bytes);

/// The target ID of each directive in assembly that gives one, as parts of
/// \p Text: "amdgcn-amd-amdhsa--gfx1100" or "amdgpu11.00-amd-amdhsa-unknown-".
llvm::SmallVector<llvm::StringRef, 1> targetsOfAssembly(llvm::StringRef Text);

/// Whether a triple, a target ID or a bundle's entry ID is for an AMD GPU's own
/// instruction set.
bool isAmdgpuTarget(llvm::StringRef Id);

/// The processor in such an ID, or else the ID itself.
std::string processorOfTarget(llvm::StringRef Id);

/// Whether \p Processor is known to be outside gfx11.
bool isOtherFamily(llvm::StringRef Processor);

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_PROCESSORS_H

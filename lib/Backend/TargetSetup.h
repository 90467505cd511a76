//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Joins what a job's flags say about the target with what its IR says.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_BACKEND_TARGETSETUP_H
#define TANDEM_LIB_BACKEND_TARGETSETUP_H

#include "ForeignIr.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace tandem {

/// Registers AMDGPU's code generator.
void initializeTarget();

/// The job's chip, or else the first that a function of \p M names.
llvm::StringRef chipNameOf(const CompileJob &Job, const llvm::Module &M);

/// Writes the job's flags into the IR, and makes the target machine for it.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
setUpTarget(const CompileJob &Job, ForeignIr &Ir);

} // namespace tandem

#endif // TANDEM_LIB_BACKEND_TARGETSETUP_H

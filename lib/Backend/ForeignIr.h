//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads the IR of another version of LLVM so that it means to this one what it
/// meant there.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_BACKEND_FOREIGNIR_H
#define TANDEM_LIB_BACKEND_FOREIGNIR_H

#include "tandem/Backend/Job.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace tandem {

struct ForeignIr {
  std::unique_ptr<llvm::Module> Code;
  /// The major version of the LLVM that it was written for.
  unsigned Version;
};

/// Parses, verifies and converts the job's IR.
llvm::Expected<ForeignIr> readForeignIr(const CompileJob &Job,
                                        llvm::LLVMContext &Context);

/// Says that \p Cause keeps this LLVM from compiling IR of \p Version. For a
/// newer one it names both versions and the way out.
llvm::Error refuseIr(unsigned Version, const llvm::Twine &Cause);

/// Makes IR for LLVM 19, 20 or 21 select the atomic instructions, and ask for
/// the kernel inputs, that it did there.
void upgradeOlderIr(llvm::Module &M, unsigned Version);

/// Respells what IR of LLVM 23 says in new ways, and fails on what this LLVM
/// has read, or would compile, with a loss.
llvm::Error convertNewerIr(llvm::Module &M, llvm::MemoryBufferRef Source);

} // namespace tandem

#endif // TANDEM_LIB_BACKEND_FOREIGNIR_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// One compile of IR from any compiler: its input, and all that the IR leaves
/// unsaid.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_BACKEND_JOB_H
#define TANDEM_BACKEND_JOB_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Target/TargetOptions.h"
#include <optional>
#include <string>
#include <vector>

namespace tandem {

enum class OutputKind { Assembly, Object, Linked };

/// ".s", ".o" or ".hsaco".
inline llvm::StringRef extensionOf(OutputKind Kind) {
  constexpr llvm::StringLiteral Extensions[] = {".s", ".o", ".hsaco"};
  return Extensions[static_cast<int>(Kind)];
}

/// An empty string or a zero leaves the choice to the IR.
struct CompileJob {
  /// Text, followed by a null byte, or bitcode.
  llvm::MemoryBufferRef Ir;
  /// The major version of the LLVM that wrote the IR.
  unsigned IrVersion = 0;
  OutputKind Kind = OutputKind::Object;

  std::string Triple, Chip;
  /// Each is a sign and a name: "+cumode".
  std::vector<std::string> Features;
  /// The same, but only for functions that have no list of their own.
  std::vector<std::string> DefaultFeatures;
  llvm::FPOpFusion::FPOpFusionMode Contraction = llvm::FPOpFusion::Standard;
  std::string Denormals, DenormalsF32;
  unsigned CodeObjectVersion = 0;
  llvm::CodeGenOptLevel Level = llvm::CodeGenOptLevel::Aggressive;
  /// An IR pipeline to run first, in the syntax of opt.
  std::string Passes;
  std::vector<std::string> LlvmFlags;

  /// The paths of libTandem.so and of ld.lld.
  std::string Plugin, Linker;
  /// Where the linker finds its libraries, if the system may lack them.
  std::string LinkerLibraries;

  /// For messages and the log: what is compiled, and for which host compiler.
  std::string Name, Stack;
  /// The host's own code for the same IR.
  std::optional<llvm::MemoryBufferRef> HostCode;
  /// Both versions are costed for the record, even where that decides nothing.
  bool WantsCosts = false;

  /// Whether the caller has other code to use if Tandem fails.
  bool hasHost() const { return HostCode || !Stack.empty(); }
};

} // namespace tandem

#endif // TANDEM_BACKEND_JOB_H

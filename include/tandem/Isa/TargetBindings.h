//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM's numbers for AMDGPU registers and opcodes. LLVM does not install the
/// target's headers, so they are found by name, once, and checked.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_TARGETBINDINGS_H
#define TANDEM_ISA_TARGETBINDINGS_H

#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegister.h"
#include <atomic>
#include <vector>

namespace llvm {
class MCRegisterInfo;
} // namespace llvm

namespace tandem {

struct RegisterInfo {
  /// The 32-bit registers that it covers. Of kind None for a register whose
  /// value the optimiser cannot track, such as MODE or a trap temporary.
  Operand Whole;
  enum PartTy : uint8_t { Full, Low16, High16 } Part = Full;
  /// Whole, but trap temporaries and SCC as a source have their numbers too.
  Operand Encoded;
};

/// The suffix of one of LLVM's pseudo opcodes.
enum class OpSuffix : uint8_t { None, E32, E64, Dpp, E64Dpp, Soft };

/// The same for every subtarget, so one object serves all threads.
class TargetBindings {
public:
  /// Stops with an error if LLVM lacks an opcode of Opcodes.def.
  static const TargetBindings &get(const llvm::MCInstrInfo &Instrs,
                                   const llvm::MCRegisterInfo &Registers);

  const RegisterInfo &operator[](llvm::MCRegister Reg) const {
    return Registers[Reg.id()];
  }
  /// The register for a VGPR operand, or for a 32-bit scalar one.
  llvm::MCRegister
  registerFor(Operand O, RegisterInfo::PartTy Part = RegisterInfo::Full) const;

  /// The entry for any of LLVM's real or pseudo opcodes.
  const Opcode &opcode(unsigned LlvmOpcode) const;
  bool isDpp(unsigned LlvmOpcode) const;
  OpSuffix suffixOf(unsigned LlvmOpcode) const;
  /// The pseudo opcode with this suffix, or 0 if there is none.
  unsigned llvmOpcode(OpId Id, OpSuffix Suffix) const {
    return Pseudos[unsigned(Id)][unsigned(Suffix)];
  }
  /// The pseudo opcode with the shortest encoding.
  unsigned llvmOpcode(OpId Id) const;

  unsigned pairOpcode(OpId X, OpId Y) const {
    return PairOpcodes[unsigned(X)][unsigned(Y)];
  }
  /// The operations of a gfx11 pair; nothing for any other opcode.
  std::optional<std::array<OpId, 2>> halvesOf(unsigned LlvmOpcode) const;

  /// Prefer get(). Tests use this to bind a changed list of names.
  TargetBindings(const llvm::MCInstrInfo &Instrs,
                 const llvm::MCRegisterInfo &Registers);

private:
  void bindPair(unsigned LlvmOpcode, llvm::StringRef Name);

  /// A copy, because the caller's may die first. It points into static tables.
  llvm::MCInstrInfo Instrs;
  std::vector<RegisterInfo> Registers;
  llvm::DenseMap<uint32_t, llvm::MCRegister> ByOperand;
  std::array<unsigned, 6> Pseudos[NumOpIds] = {};
  unsigned PairOpcodes[NumPairOps][NumPairOps] = {};
  llvm::DenseMap<unsigned, std::array<OpId, 2>> Halves;
  /// Filled on demand, since a kernel uses few of LLVM's many opcodes.
  mutable std::vector<std::atomic<const Opcode *>> Opcodes;
};

} // namespace tandem

#endif // TANDEM_ISA_TARGETBINDINGS_H

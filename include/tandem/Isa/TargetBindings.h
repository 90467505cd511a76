//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// AMDGPU registers and opcodes, found by name because LLVM does not install
/// the target's headers.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_TARGETBINDINGS_H
#define TANDEM_ISA_TARGETBINDINGS_H

#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/MC/MCRegister.h"
#include <vector>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

struct RegisterInfo {
  /// Of kind None for a register that Operand cannot name.
  Operand Whole;
  enum PartTy : uint8_t { Full, Low16, High16 } Part = Full;

  bool isExec() const {
    return Whole.isSgpr() &&
           (Whole.Value == sreg::ExecLo || Whole.Value == sreg::ExecHi);
  }
};

inline bool isDppName(llvm::StringRef OpcodeName) {
  return OpcodeName.contains("_dpp");
}

/// The same for every subtarget, so it is built once and never changes.
class TargetBindings {
public:
  static const TargetBindings &get(const llvm::MachineFunction &MF);

  const RegisterInfo &operator[](llvm::MCRegister Reg) const {
    return Registers[Reg.id()];
  }
  /// The register for a VGPR operand, or for a 32-bit scalar one.
  llvm::MCRegister
  registerFor(Operand O, RegisterInfo::PartTy Part = RegisterInfo::Full) const;

  unsigned pairOpcode(OpId X, OpId Y) const {
    return PairOpcodes[unsigned(X)][unsigned(Y)];
  }
  /// The operations of a gfx11 pair; nothing for any other opcode.
  std::optional<std::array<OpId, 2>> halvesOf(unsigned Opcode) const;

  /// For a pseudo opcode whose name starts with "V_".
  unsigned opcode(llvm::StringRef Name) const;

private:
  explicit TargetBindings(const llvm::MachineFunction &MF);
  void addPairOpcode(unsigned Opcode, llvm::StringRef Name);

  std::vector<RegisterInfo> Registers;
  llvm::DenseMap<uint32_t, llvm::MCRegister> ByOperand;
  unsigned PairOpcodes[NumPairOps][NumPairOps] = {};
  llvm::DenseMap<unsigned, std::array<OpId, 2>> Halves;
  llvm::DenseMap<llvm::StringRef, unsigned> ValuPseudos;
};

} // namespace tandem

#endif // TANDEM_ISA_TARGETBINDINGS_H

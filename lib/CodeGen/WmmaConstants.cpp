//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes a constant accumulator as an inline operand. LLVM selects the form
/// with D tied to C, which keeps the constant in eight VGPRs.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "tandem/CodeGen/WmmaPasses.h"
#include "tandem/Support/WmmaAttributes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

/// In the modifiers of C. Source: SISrcMods::OP_SEL_0 in LLVM's SIDefines.h.
static constexpr int64_t HighHalfModifier = 4;

namespace {
struct WmmaConstants : MachineFunctionPass {
  static constexpr StringLiteral Name = "tandem-wmma-constants";
  static inline char ID = 0;

  WmmaConstants() : MachineFunctionPass(ID) {}
  StringRef getPassName() const override { return Name; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

static bool isInlineFloat(float Value) {
  return is_contained({0.5F, 1.0F, 2.0F, 4.0F}, std::abs(Value));
}

static bool isInlineConstant(uint32_t Bits) {
  auto Integer = static_cast<int32_t>(Bits);
  return (Integer >= -16 && Integer <= 64) ||
         isInlineFloat(bit_cast<float>(Bits));
}

/// The bits under \p Mask, if they are the same constant in every register of
/// \p Operand.
static std::optional<uint32_t> splatOf(const MachineOperand &Operand,
                                       uint32_t Mask,
                                       const MachineRegisterInfo &MRI) {
  if (Operand.isImm())
    return Operand.getImm() & Mask;
  if (!Operand.isReg() || !Operand.getReg().isVirtual() || Operand.isUndef())
    return std::nullopt;
  const MachineInstr *Def = MRI.getUniqueVRegDef(Operand.getReg());
  if (!Def)
    return std::nullopt;
  // Narrower parts would not each be a whole register.
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  if (TRI.getRegSizeInBits(Operand.getReg(), MRI) < 32 ||
      (Operand.getSubReg() && TRI.getSubRegIdxSize(Operand.getSubReg()) < 32))
    return std::nullopt;

  StringRef Name = opcodeNameOf(*Def);
  if (Def->isCopy() || Name == "S_MOV_B32" || Name == "V_MOV_B32_e32")
    return splatOf(Def->getOperand(1), Mask, MRI);
  if (!Def->isRegSequence())
    return std::nullopt;
  std::optional<uint32_t> Splat = splatOf(Def->getOperand(1), Mask, MRI);
  for (unsigned I = 3; Splat && I < Def->getNumOperands(); I += 2)
    if (splatOf(Def->getOperand(I), Mask, MRI) != Splat)
      return std::nullopt;
  return Splat;
}

/// An inline float is read in the accumulator's format and fills both halves
/// (RDNA 3 ISA guide, 7.9). LLVM wants it spelled as an f32.
static std::optional<uint32_t> narrowConstantOf(const MachineInstr &MI,
                                                bool IsF16) {
  const MachineFunction &MF = *MI.getMF();
  if (!MF.getFunction().hasFnAttribute(WmmaSpareHalvesAttribute))
    return std::nullopt;
  unsigned Shift =
      MI.getOperand(WmmaCModifiers).getImm() & HighHalfModifier ? 16 : 0;
  std::optional<uint32_t> Bits =
      splatOf(MI.getOperand(WmmaC), 0xffffU << Shift, MF.getRegInfo());
  if (!Bits || *Bits == 0)
    return Bits;
  // Chips differ in how they make bf16 from an inline float.
  float Value =
      APFloat(APFloat::IEEEhalf(), APInt(16, *Bits >> Shift)).convertToFloat();
  if (!IsF16 || !isInlineFloat(Value))
    return std::nullopt;
  return bit_cast<uint32_t>(Value);
}

static std::optional<uint32_t> inlineConstantOf(const MachineInstr &MI) {
  StringRef Name = opcodeNameOf(MI);
  bool IsF16 = Name.starts_with("V_WMMA_F16_");
  if (IsF16 || Name.starts_with("V_WMMA_BF16_"))
    return narrowConstantOf(MI, IsF16);
  std::optional<uint32_t> Bits =
      splatOf(MI.getOperand(WmmaC), ~0U, MI.getMF()->getRegInfo());
  return Bits && isInlineConstant(*Bits) ? Bits : std::nullopt;
}

bool WmmaConstants::runOnMachineFunction(MachineFunction &MF) {
  if (!mayImproveWmmas(MF))
    return false;
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      // The tied intrinsics are not convertible.
      if (!isWmmaInstr(MI) || !MI.isConvertibleTo3Addr())
        continue;
      std::optional<uint32_t> Bits = inlineConstantOf(MI);
      MachineInstr *Untied =
          Bits ? TII.convertToThreeAddress(MI, nullptr, nullptr) : nullptr;
      if (!Untied)
        continue;
      Untied->getOperand(WmmaC).ChangeToImmediate(static_cast<int32_t>(*Bits));
      MF.substituteDebugValuesForInst(MI, *Untied);
      MI.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

const void *tandem::registerWmmaConstantsPass(PassRegistry &Registry) {
  return registerOnce<WmmaConstants>(Registry);
}

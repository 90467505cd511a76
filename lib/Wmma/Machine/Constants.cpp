//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes a constant accumulator as an inline operand. LLVM selects the form
/// with D tied to C, which keeps the constant in eight VGPRs.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "tandem/Isa/Encoding.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#define DEBUG_TYPE "tandem-wmma-constants"

using namespace llvm;
using namespace tandem;

STATISTIC(NumInlined, "Accumulators that became inline constants");

/// In the modifiers of C. Source: SISrcMods::OP_SEL_0 in LLVM's SIDefines.h.
static constexpr int64_t HighHalfModifier = 4;

static std::optional<int64_t> inlineInteger(int32_t Value) {
  if (!isInlineInteger(Value))
    return std::nullopt;
  return Value;
}

/// Whatever the accumulator's format, LLVM declares C as f64 in the wave32
/// instructions and as f32 in the wave64 ones. The encodings are the same.
static std::optional<int64_t> inlineFloat(float Value, const MachineInstr &MI) {
  if (!is_contained({0.5F, 1.0F, 2.0F, 4.0F}, std::abs(Value)))
    return std::nullopt;
  if (waveSizeOf(*MI.getMF()) == 32)
    return bit_cast<int64_t>(static_cast<double>(Value));
  return bit_cast<int32_t>(Value);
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

  if (Def->isCopy() || hasForm(*Def, OpId::ScalarMov32) ||
      hasForm(*Def, OpId::Mov, OpSuffix::E32))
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
/// (RDNA 3 ISA guide, 7.9).
static std::optional<int64_t> narrowConstantOf(const MachineInstr &MI,
                                               bool IsF16) {
  const MachineFunction &MF = *MI.getMF();
  if (!MF.getFunction().hasFnAttribute(WmmaSpareHalvesAttribute))
    return std::nullopt;
  unsigned Shift =
      MI.getOperand(WmmaCModifiers).getImm() & HighHalfModifier ? 16 : 0;
  std::optional<uint32_t> Bits =
      splatOf(MI.getOperand(WmmaC), 0xffffU << Shift, MF.getRegInfo());
  if (Bits == 0U)
    return 0;
  // No measurement shows which bits an inline float has as bf16.
  if (!Bits || !IsF16)
    return std::nullopt;
  APFloat Value(APFloat::IEEEhalf(), APInt(16, *Bits >> Shift));
  return inlineFloat(Value.convertToFloat(), MI);
}

static std::optional<int64_t> inlineConstantOf(const MachineInstr &MI) {
  const Opcode &Op = opcodeOf(MI);
  if (Op.is(OpId::WmmaToF16, OpId::WmmaToBf16))
    return narrowConstantOf(MI, Op.is(OpId::WmmaToF16));
  std::optional<uint32_t> Bits =
      splatOf(MI.getOperand(WmmaC), ~0U, MI.getMF()->getRegInfo());
  if (!Bits)
    return std::nullopt;
  if (*Bits == 0 || Op.is(OpId::WmmaToI32))
    return inlineInteger(static_cast<int32_t>(*Bits));
  return inlineFloat(bit_cast<float>(*Bits), MI);
}

bool tandem::inlineWmmaConstants(MachineFunction &MF, SkipQuery IsSkipped) {
  if (!mayImproveWmmas(MF) || IsSkipped())
    return false;
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      // The tied intrinsics are not convertible.
      if (!isWmmaInstr(MI) || !MI.isConvertibleTo3Addr())
        continue;
      std::optional<int64_t> Constant = inlineConstantOf(MI);
      MachineInstr *Untied =
          Constant ? TII.convertToThreeAddress(MI, nullptr, nullptr) : nullptr;
      if (!Untied)
        continue;
      assert(!Untied->getOperand(WmmaC).isTied() && "D still shares C");
      Untied->getOperand(WmmaC).ChangeToImmediate(*Constant);
      ++NumInlined;
      LLVM_DEBUG(dbgs() << "inline accumulator: " << *Untied);
      MF.substituteDebugValuesForInst(MI, *Untied);
      MI.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Puts fences around values, and takes them away again.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

/// Marks a function that has fences of ours.
static constexpr StringLiteral HidesValues = "tandem-hides-values";

bool tandem::usesSelectionDag(const TargetMachine &Target) {
  return !Target.Options.EnableGlobalISel;
}

/// A fence takes only floats, so anything else passes it in 32-bit pieces.
static Value *fence(IRBuilder<> &Builder, Value *V) {
  Type *Ty = V->getType();
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
    Value *Result = PoisonValue::get(Ty);
    for (unsigned Lane = 0; Lane != Vector->getNumElements(); ++Lane)
      Result = Builder.CreateInsertElement(
          Result, fence(Builder, Builder.CreateExtractElement(V, Lane)), Lane);
    return Result;
  }
  if (Ty->isFloatTy() || Ty->isDoubleTy())
    return Builder.CreateArithmeticFence(V, Ty);

  unsigned Bits = Ty->getScalarSizeInBits(), Words = divideCeil(Bits, 32);
  Type *Exact = Builder.getIntNTy(Bits), *Whole = Builder.getIntNTy(32 * Words);
  Type *Floats = Builder.getFloatTy();
  if (Words > 1)
    Floats = FixedVectorType::get(Floats, Words);
  V = Builder.CreateZExt(Builder.CreateBitCast(V, Exact), Whole);
  V = fence(Builder, Builder.CreateBitCast(V, Floats));
  V = Builder.CreateTrunc(Builder.CreateBitCast(V, Whole), Exact);
  return Builder.CreateBitCast(V, Ty);
}

void tandem::hide(Use &Operand) {
  auto *User = cast<Instruction>(Operand.getUser());
  assert(!isa<PHINode>(User) && "no fold looks through a phi");
  assert(Operand->getType()->getScalarSizeInBits() && "not a number");
  User->getFunction()->addFnAttr(HidesValues);
  IRBuilder<> Builder(User);
  Operand.set(fence(Builder, Operand));
}

void tandem::hide(MachineOperand &Operand) {
  assert(Operand.isUse() && Operand.getReg().isVirtual());
  MachineInstr &User = *Operand.getParent();
  MachineFunction &MF = *User.getMF();
  MF.getFunction().addFnAttr(HidesValues);
  MachineRegisterInfo &MRI = MF.getRegInfo();
  Register Hidden = MRI.cloneVirtualRegister(Operand.getReg());
  MRI.clearKillFlags(Operand.getReg());
  BuildMI(*User.getParent(), User, User.getDebugLoc(),
          MF.getSubtarget().getInstrInfo()->get(TargetOpcode::ARITH_FENCE),
          Hidden)
      .addReg(Operand.getReg());
  Operand.setReg(Hidden);
}

Instruction *tandem::computedIn(const BasicBlock &Block, Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && I->getParent() == &Block && !isa<PHINode>(I) ? I : nullptr;
}

/// Turns fences into copies. The function's own may go too: they only restrain
/// instruction selection.
void tandem::reveal(MachineFunction &MF, Repair &R) {
  if (!MF.getFunction().hasFnAttribute(HidesValues))
    return;
  MF.getFunction().removeFnAttr(HidesValues);
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (MI.getOpcode() == TargetOpcode::ARITH_FENCE) {
        MI.untieRegOperand(0);
        MI.setDesc(MF.getSubtarget().getInstrInfo()->get(TargetOpcode::COPY));
        R.Changed = true;
      }
}

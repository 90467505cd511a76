//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The table of gfx11's WMMA intrinsics.
//===----------------------------------------------------------------------===//

#include "WmmaCall.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace tandem;

struct WmmaCall::Variant {
  Intrinsic::ID ID;
  StringLiteral Mnemonic;
  WmmaInput Input;
  bool IsNarrow = false;
  bool IsTied = false;
};

// Source: IntrinsicsAMDGPU.td in LLVM.
static constexpr WmmaCall::Variant Variants[] = {
    {Intrinsic::amdgcn_wmma_f32_16x16x16_f16, "v_wmma_f32_16x16x16_f16",
     WmmaInput::F16},
    {Intrinsic::amdgcn_wmma_f32_16x16x16_bf16, "v_wmma_f32_16x16x16_bf16",
     WmmaInput::Bf16},
    {Intrinsic::amdgcn_wmma_f16_16x16x16_f16, "v_wmma_f16_16x16x16_f16",
     WmmaInput::F16, true},
    {Intrinsic::amdgcn_wmma_f16_16x16x16_f16_tied, "v_wmma_f16_16x16x16_f16",
     WmmaInput::F16, true, true},
    {Intrinsic::amdgcn_wmma_bf16_16x16x16_bf16, "v_wmma_bf16_16x16x16_bf16",
     WmmaInput::Bf16, true},
    {Intrinsic::amdgcn_wmma_bf16_16x16x16_bf16_tied,
     "v_wmma_bf16_16x16x16_bf16", WmmaInput::Bf16, true, true},
    {Intrinsic::amdgcn_wmma_i32_16x16x16_iu8, "v_wmma_i32_16x16x16_iu8",
     WmmaInput::Int8},
    {Intrinsic::amdgcn_wmma_i32_16x16x16_iu4, "v_wmma_i32_16x16x16_iu4",
     WmmaInput::Int4}};

bool tandem::isMatrixIntrinsic(const Function &F) {
  return F.getName().starts_with("llvm.amdgcn.wmma.") ||
         F.getName().starts_with("llvm.amdgcn.swmmac.");
}

static bool isVectorOf(Type *Ty, Type *Element, unsigned Registers) {
  return isa<FixedVectorType>(Ty) && Ty->getScalarType() == Element &&
         Ty->getPrimitiveSizeInBits() == Registers * 32;
}

/// gfx12 overloads the same intrinsics with shorter vectors.
static bool hasGfx11Types(const WmmaCall &W) {
  LLVMContext &Context = W.call().getContext();
  Type *Input = W.isInteger()                 ? Type::getInt32Ty(Context)
                : W.input() == WmmaInput::F16 ? Type::getHalfTy(Context)
                                              : Type::getInt16Ty(Context);
  Type *Sum = W.isInteger() || W.isNarrow() ? Input : Type::getFloatTy(Context);
  Type *D = W.call().getType();
  return isVectorOf(W.a()->getType(), Input, W.inputRegisters()) &&
         (isVectorOf(D, Sum, 8) || isVectorOf(D, Sum, 4));
}

std::optional<WmmaCall> WmmaCall::match(Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  if (!Call)
    return std::nullopt;
  Intrinsic::ID ID = Call->getIntrinsicID();
  for (const Variant &Kind : Variants)
    if (Kind.ID == ID && hasGfx11Types(WmmaCall(*Call, Kind)))
      return WmmaCall(*Call, Kind);
  return std::nullopt;
}

StringRef WmmaCall::mnemonic() const { return Kind->Mnemonic; }
WmmaInput WmmaCall::input() const { return Kind->Input; }
bool WmmaCall::isNarrow() const { return Kind->IsNarrow; }
bool WmmaCall::isTied() const { return Kind->IsTied; }

bool WmmaCall::flag(unsigned Index) const {
  return cast<Constant>(Call->getArgOperand(Index))->isOneValue();
}

unsigned WmmaCall::inputRegisters() const {
  unsigned Bits = input() == WmmaInput::Int4 ? 4 : isInteger() ? 8 : 16;
  return WmmaSide * Bits / 32;
}

unsigned WmmaCall::accumulatorRegisters() const {
  return Call->getType()->getPrimitiveSizeInBits() / 32;
}

void WmmaCall::setForm(bool Tied, unsigned Half) {
  assert(isNarrow() && Half < 2 && "only 16-bit results have a half");
  Kind = find_if(Variants, [&](const Variant &Other) {
    return Other.IsNarrow && Other.Input == input() && Other.IsTied == Tied;
  });
  Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
      Call->getModule(), Kind->ID, {Call->getType(), a()->getType()}));
  Call->setArgOperand(3, ConstantInt::getBool(Call->getContext(), Half));
  // The other halves of C may now be poison.
  Call->removeParamAttr(c().getOperandNo(), Attribute::NoUndef);
  Call->removeRetAttr(Attribute::NoUndef);
}

SmallVector<WmmaCall> tandem::wmmaCallsIn(Function &F) {
  SmallVector<WmmaCall> Calls;
  for (Instruction &I : instructions(F))
    if (std::optional<WmmaCall> W = WmmaCall::match(&I))
      Calls.push_back(*W);
  return Calls;
}

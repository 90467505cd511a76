//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The addresses of a wave's loads and stores, and what stands in for their
/// data.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace tandem;

static Operand asOperand(const DecodedOperand &Arg) {
  return Arg.isVgpr()   ? Operand::vgpr(Arg.Reg, Arg.Width)
         : Arg.isSgpr() ? Operand::sgpr(Arg.Reg, Arg.Width)
                        : Operand::constant(Arg.Bits);
}

/// The same address always gives the same value. So does a variable of the code
/// object, whose address moves with the size of the code.
uint32_t Operations::randomIndex(uint64_t Address) const {
  if (Hi_32(Address) == Hi_32(ImageBase))
    for (const Segment &S : Object.Segments)
      if (uint64_t Offset = Lo_32(Address) - S.Address; Offset < S.Size) {
        Address = Make_64(Hi_32(ImageBase) + S.IsWritable, Offset);
        break;
      }
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  Address *= GoldenRatio;
  return (Address ^ Address >> 32) * GoldenRatio >> (64 - LoadedIndexBits);
}

Scalar WaveValues::load(uint64_t Address, Basis From) const {
  if (From == Basis::Unknown)
    return {};
  if (Memory && From == Basis::Exact)
    if (auto It = Memory->find(alignDown(Address, 4)); It != Memory->end())
      return Scalar::of(It->second.Bits >> Address % 4 * 8, It->second.From);
  return Scalar::of(Decoded.randomIndex(Address), Basis::Loaded);
}

void WaveValues::executeScalarLoad(const DecodedInst &I) {
  const DecodedOperation &Op = Decoded[I];
  if (Op.Args.size() < 2 || Op.Args[1].Width != 2)
    return forget(I);
  Lanewise Base;
  read(asOperand(Op.Args[1]), 1, Base);
  Scalar Offset =
      Op.Args.size() > 2 ? scalar(asOperand(Op.Args[2])) : Scalar::exact(0);
  uint64_t Address = Base.Lanes[0] + Offset.Bits + Op.Immediate;
  for (unsigned Dword = 0; Dword != I.Defs[0].Width; ++Dword)
    setScalar(I.Defs[0].Value + Dword,
              load(Address + 4 * Dword,
                   std::max(Base.Whole.weakest(1), Offset.From)));
}

void WaveValues::addToAddresses(Operand Op, uint64_t Factor) {
  Lanewise Term;
  read(Op, F.WaveSize, Term);
  Access.From = std::max(Access.From, Term.Whole.weakest(active()));
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
    Access.Lanes[Lane] += Factor * Term.Lanes[Lane];
}

/// The offset of the first or second \p Part of an LDS access at two addresses.
static unsigned offsetOfPart(const DecodedInst &I, const DecodedOperation &Op,
                             unsigned Part) {
  unsigned Step =
      I.Op->AccessBytes / 2 * (Op.Mnemonic.contains("stride64") ? 64 : 1);
  return Step * (Op.Immediate >> 8 * Part & 0xff);
}

/// The operands are the data, an index or offset or both, the buffer's
/// descriptor, and a scalar offset.
void WaveValues::findBufferAddresses(const DecodedOperation &Op) {
  unsigned Vgpr = Op.Args[1].Reg;
  Operand Descriptor = asOperand(Op.Args[2]);
  Scalar Low = scalar(Descriptor, 0), High = scalar(Descriptor, 1),
         Size = scalar(Descriptor, 2);
  constexpr unsigned StrideMask = 0x3fff;
  if (Op.OffEn)
    addToAddresses(Operand::vgpr(Vgpr + Op.IdxEn));
  if (Op.IdxEn)
    addToAddresses(Operand::vgpr(Vgpr), High.Bits >> 16 & StrideMask);
  // Triton turns a lane off by giving it an offset beyond the buffer.
  if (!Op.IdxEn && Size.From == Basis::Exact && Access.From == Basis::Exact)
    for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
      Access.Active &= ~(uint64_t(Access.Lanes[Lane] >= Size.Bits) << Lane);
  addToAddresses(asOperand(Op.Args[3]));
  for (uint64_t &Address : Access.Lanes)
    Address += Make_64(High.Bits & 0xffff, Low.Bits);
  Access.From = std::max({Access.From, Low.From, High.From});
}

void WaveValues::findAddresses(const DecodedInst &I) {
  const DecodedOperation &Op = Decoded[I];
  ArrayRef<DecodedOperand> Args = Op.Args;
  Access.Lanes.fill(int64_t(Op.Immediate));
  Access.Active = active();
  Access.From = Basis::Exact;
  Access.IsScratch = I.Op->is(OpId::ScratchAccess);
  bool HasAddress = Args.size() > std::max<size_t>(I.Defs.size(), 1) &&
                    Args[I.Defs.size()].isVgpr();
  bool HasDescriptor = any_of(Args, [](const DecodedOperand &Arg) {
    return Arg.isSgpr() && Arg.Width > 2;
  });
  if (Args.size() == 4 && Args[2].isSgpr() && Args[2].Width == 4) {
    findBufferAddresses(Op);
  } else if (!HasAddress || HasDescriptor || Access.IsScratch ||
             I.Op->Role == OpRole::LanePermute) {
    Access.From = Basis::Unknown;
  } else if (I.Op->Class == OpClass::Lds) {
    if (I.Op->HasTwoAddresses)
      Access.Lanes.fill(offsetOfPart(I, Op, 0));
    addToAddresses(asOperand(Args[I.Defs.size()]));
  } else {
    addToAddresses(asOperand(Args[I.Defs.size()]));
    if (Args.back().isSgpr())
      addToAddresses(asOperand(Args.back()));
  }
}

/// Follows a value through a fixed slot of the stack, so that a spill changes
/// nothing. Returns false for any other access to scratch memory.
bool WaveValues::executeStackAccess(const DecodedInst &I) {
  constexpr unsigned MaxSlots = 2048;
  const DecodedOperation &Op = Decoded[I];
  bool IsStore = I.Defs.empty();
  if (Op.Args.size() != 3 || Op.Args[!IsStore].isVgpr() ||
      I.Op->AccessBytes < 4)
    return false;
  Scalar Base = scalar(asOperand(Op.Args[2]));
  const DecodedOperand &Data = Op.Args[IsStore];
  uint32_t Offset = Base.Bits + Op.Immediate;
  if (Base.From != Basis::Exact || Offset % 4 ||
      StackSlots.size() + Data.Width > MaxSlots)
    return false;
  for (unsigned Dword = 0; Dword != Data.Width; ++Dword) {
    auto [It, IsNew] = StackSlots.try_emplace(Offset + 4 * Dword);
    if (IsNew)
      It->second = Vgprs.add();
    unsigned Slot = It->second, Vgpr = Data.Reg + Dword;
    if (IsStore) {
      Vgprs.copyTo(Slot, Vgprs.copyFrom(Vgpr));
      continue;
    }
    // Other stores never hit a spill, but they may hit an array. One value in
    // all lanes is more likely to be the initial value of an element.
    VectorRegisters::Contents Copy = Vgprs.copyFrom(Slot);
    if (Vgprs.writtenAt(Slot) <= StackChangedAt)
      for (VectorRegisters::Write &W : Copy.Writes)
        if (isUniform(W.Value.Lanes, active()))
          W.Value.weaken({});
    Vgprs.copyTo(Vgpr, Copy);
  }
  return true;
}

void WaveValues::executeAccess(const DecodedInst &I) {
  findAddresses(I);
  if (!active())
    return;
  if (Access.IsScratch && executeStackAccess(I))
    return;
  if (I.Defs.empty() && I.Op->is(OpId::ScratchAccess, OpId::FlatAccess))
    StackChangedAt = Vgprs.clock();
  if (const Rule *R = ruleFor(*I.Op))
    return executeRule(I, *R);
  if (I.Defs.empty() || !I.Defs[0].isVgpr() || Access.From == Basis::Unknown)
    return forget(I);

  uint32_t Mask =
      maskTrailingOnes<uint32_t>(8 * std::min<unsigned>(I.Op->AccessBytes, 4));
  bool IsUniform = isUniform(Access.Lanes, active());
  Operand Dest = I.Defs[0];
  for (unsigned Dword = 0; Dword != Dest.Width; ++Dword) {
    int64_t Offset = 4 * Dword;
    if (I.Op->HasTwoAddresses && 2 * Dword >= Dest.Width)
      Offset += int64_t(offsetOfPart(I, Decoded[I], 1)) -
                offsetOfPart(I, Decoded[I], 0) - 2 * Dest.Width;
    Scalar Shared = Scalar::of(0, Basis::Loaded);
    if (IsUniform)
      Shared = load(Access.Lanes[countr_zero(active())] + Offset, Access.From);
    Lanewise Data;
    Data.Low = LaneBases::of(Shared.From);
    for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
      Data.Lanes[Lane] =
          Mask & (IsUniform ? Shared.Bits
                            : Decoded.randomIndex(Access.Lanes[Lane] + Offset));
    if (I.Op->Writes == WrittenPart::Whole)
      setLanes(Dest.Value + Dword, Data);
    else
      setHalf(Dest.Value + Dword, I.Op->Writes, Data);
  }
}

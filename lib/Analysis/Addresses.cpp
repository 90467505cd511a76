//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The addresses of a wave's loads and stores, and what stands in for their
/// data.
//===----------------------------------------------------------------------===//

#include "Values.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace tandem;

static Operand asOperand(const DecodedOperand &Arg) {
  return Arg.isVgpr()   ? Operand::vgpr(Arg.Reg, Arg.Width)
         : Arg.isSgpr() ? Operand::sgpr(Arg.Reg, Arg.Width)
                        : Operand::constant(Arg.Bits);
}

/// The same address always gives the same value.
static uint32_t randomIndex(uint64_t Address) {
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
  return Scalar::of(randomIndex(Address), Basis::Loaded);
}

void WaveValues::executeScalarLoad(const DecodedInst &I) {
  const DecodedOperation &Op = Decoded[I];
  if (Op.Args.size() < 2 || Op.Args[1].Width != 2)
    return forget(I);
  Source Base;
  read(asOperand(Op.Args[1]), 1, Base);
  Scalar Offset =
      Op.Args.size() > 2 ? scalar(asOperand(Op.Args[2])) : Scalar::exact(0);
  uint64_t Address = Base.Lanes[0] + Offset.Bits + Op.Immediate;
  for (unsigned Dword = 0; Dword != I.Defs[0].Width; ++Dword)
    setScalar(I.Defs[0].Value + Dword,
              load(Address + 4 * Dword, std::max(Base.Whole, Offset.From)));
}

void WaveValues::addToAddresses(Operand Op, uint64_t Factor) {
  Source Term;
  read(Op, F.WaveSize, Term);
  Access.From = std::max(Access.From, Term.Whole);
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
    Access.Lanes[Lane] += Factor * Term.Lanes[Lane];
}

void WaveValues::findLdsAddresses(const DecodedInst &I,
                                  const DecodedOperation &Op) {
  if (I.Op->HasTwoAddresses) {
    int Step =
        I.Op->AccessBytes / 2 * (Op.Mnemonic.contains("stride64") ? 64 : 1);
    Access.Lanes.fill(Step * (Op.Immediate & 0xff));
  }
  addToAddresses(asOperand(Op.Args[I.Defs.size()]));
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
    findLdsAddresses(I, Op);
  } else {
    addToAddresses(asOperand(Args[I.Defs.size()]));
    if (Args.back().isSgpr())
      addToAddresses(asOperand(Args.back()));
  }
}

void WaveValues::executeAccess(const DecodedInst &I) {
  findAddresses(I);
  if (I.Defs.empty() || !I.Defs[0].isVgpr() || Access.From == Basis::Unknown ||
      I.Op->Writes == WrittenPart::High)
    return forget(I);
  uint32_t Mask =
      maskTrailingOnes<uint32_t>(8 * std::min<unsigned>(I.Op->AccessBytes, 4));
  uint64_t First = Access.Lanes[countr_zero(Access.Active) % F.WaveSize];
  bool IsUniform =
      std::count(Access.Lanes.begin(), Access.Lanes.begin() + F.WaveSize,
                 First) == F.WaveSize;
  for (unsigned Dword = 0; Dword != I.Defs[0].Width; ++Dword) {
    LaneValues Values;
    Scalar Value = IsUniform ? load(First + 4 * Dword, Access.From)
                             : Scalar::of(0, Basis::Loaded);
    for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
      Values[Lane] =
          Mask & (IsUniform ? Value.Bits
                            : randomIndex(Access.Lanes[Lane] + 4 * Dword));
    setLanes(I.Defs[0].Value + Dword, Values, 0, Value.From);
  }
}

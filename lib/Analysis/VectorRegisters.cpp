//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the writes that a read sees.
//===----------------------------------------------------------------------===//

#include "VectorRegisters.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace tandem;

/// A register with more writes than this forgets an old one.
static constexpr unsigned MaxWrites = 24;

static void copyLanes(Vector &To, const Vector &From, uint64_t Lanes) {
  To.Low = To.Low.in(~Lanes) | From.Low.in(Lanes);
  To.High = To.High.in(~Lanes) | From.High.in(Lanes);
  To.IsLowConstant |= Lanes && From.IsLowConstant;
  for (Lanes &= ~(From.Low.Unknown & From.High.Unknown); Lanes;
       Lanes &= Lanes - 1)
    To.Lanes[countr_zero(Lanes)] = From.Lanes[countr_zero(Lanes)];
}

VectorRegisters::VectorRegisters(LaneMasks &Masks, unsigned Count)
    : Masks(Masks), Exec(Masks.constant(AllLanes)) {
  Registers.reserve(Count);
  while (size() != Count)
    add();
}

unsigned VectorRegisters::add() {
  Registers.emplace_back().Writes.push_back({Masks.constant(AllLanes), {}});
  return size() - 1;
}

void VectorRegisters::setExec(MaskId Mask) {
  Masks.assume(Mask);
  Exec = Mask;
  Active = Masks.assumed(Mask);
  ++ExecChanges;
}

void VectorRegisters::merge(Register &R) {
  R.Merged = {};
  R.MergedAt = ExecChanges;
  uint64_t Needed = Active, Unsure = 0;
  for (const Write &W : reverse(R.Writes)) {
    uint64_t Written = Needed & Masks.assumed(W.Exec);
    if (Needed & ~Written & ~Unsure)
      Unsure |= Needed & ~Written & Masks.maybe(LaneMasks::And, Exec, W.Exec);
    if (Written & ~Unsure)
      Unsure |= Written & Masks.maybe(LaneMasks::AndNot, Exec, W.Exec);
    copyLanes(R.Merged, W.Value, Written);
    if (!(Needed &= ~Written))
      break;
  }
  R.Merged.weaken(LaneBases::of(Basis::Guessed, Unsure));
}

const Vector &VectorRegisters::read(unsigned Number) {
  static const Vector Unknown;
  if (Number >= size())
    return Unknown;
  Register &R = Registers[Number];
  if (R.MergedAt == ExecChanges)
    return R.Merged;
  if (Masks.covers(R.Writes.back().Exec, Exec))
    return R.Writes.back().Value;
  merge(R);
  return R.Merged;
}

/// Drops the writes that the new one hides.
Vector &VectorRegisters::startWrite(unsigned Number, MaskId Mask) {
  Register &R = Registers[Number];
  R.WrittenAt = ++Clock;
  R.MergedAt = R.SpilledSgprs = 0;
  auto &Writes = R.Writes;
  if (Writes.back().Exec == Mask)
    return Writes.back().Value;
  while (!Writes.empty() && Masks.covers(Mask, Writes.back().Exec))
    Writes.pop_back();
  // A write that covers this one may be what an `else` still has to read.
  if (Writes.size() == MaxWrites) {
    auto *Aside = find_if(
        Writes, [&](const Write &W) { return !Masks.covers(W.Exec, Mask); });
    if (Aside == Writes.end()) {
      Aside = &Writes[1];
      copyLanes(Writes[0].Value, Aside->Value, Masks.assumed(Aside->Exec));
    }
    Writes.erase(Aside);
  }
  Writes.push_back({Mask, {}});
  return Writes.back().Value;
}

void VectorRegisters::write(unsigned Number, const Vector &Value) {
  if (Number < size() && Active)
    (startWrite(Number, Exec) = Value)
        .weaken(LaneBases::of(Basis::Unknown, ~Active));
}

Vector *VectorRegisters::overwrite(unsigned Number, const LaneBases &From) {
  if (Number >= size() || !Active)
    return nullptr;
  Vector &Value = startWrite(Number, Exec);
  Value.Low = Value.High = From | LaneBases::of(Basis::Unknown, ~Active);
  Value.IsLowConstant = false;
  return &Value;
}

VectorRegisters::Contents VectorRegisters::copyFrom(unsigned Number) {
  if (Number >= size())
    return {{{Exec, {}}}};
  const Register &R = Registers[Number];
  const Write *Oldest = &R.Writes.back();
  while (Oldest != R.Writes.begin() && !Masks.covers(Oldest->Exec, Exec))
    --Oldest;
  Contents Copy = {{{Exec, Oldest->Value}}, R.SpilledSgprs};
  for (const Write &W : make_range(Oldest + 1, R.Writes.end()))
    if (Masks.covers(Exec, W.Exec))
      Copy.Writes.push_back(W);
    else if (Masks.maybe(LaneMasks::And, Exec, W.Exec))
      Copy.Writes.push_back(
          {Masks.combine(LaneMasks::And, Exec, W.Exec), W.Value});
  return Copy;
}

void VectorRegisters::copyTo(unsigned Number, const Contents &Copy) {
  if (Number >= size() || !Active)
    return;
  for (const Write &W : Copy.Writes)
    startWrite(Number, W.Exec) = W.Value;
  Registers[Number].SpilledSgprs = Copy.SpilledSgprs;
}

void VectorRegisters::weaken(unsigned Number, MaskId Region) {
  Register &R = Registers[Number];
  R.MergedAt = 0;
  for (Write &W : reverse(R.Writes)) {
    if (!Masks.covers(Region, W.Exec))
      break;
    W.Value.weaken(LaneBases::of(Basis::Guessed));
  }
}

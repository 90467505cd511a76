//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Values that move between lanes, or between a lane and an SGPR.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace tandem;

/// A source lane that does not exist.
static constexpr uint64_t NoLane = 64;

void WaveValues::executeReadLane(const DecodedInst &I, const Rule &R) {
  Scalar Selector = R.Kind == Rule::ReadFirstLane
                        ? Scalar::exact(countr_zero(active()))
                        : scalar(I.Srcs[1]);
  unsigned Lane = Selector.Bits % F.WaveSize, Vgpr = I.Srcs[0].Value;
  if (!I.Srcs[0].isVgpr())
    return forget(I);
  if (unsigned Area = Vgprs.spilledSgprs(Vgpr))
    return setScalar(I.Defs[0].Value,
                     R.Kind == Rule::ReadLane && I.Srcs[1].isConstant()
                         ? Sgprs[Area + Lane]
                         : Scalar());
  const Vector &Value = Vgprs.read(Vgpr);
  Basis From =
      active() >> Lane & 1
          ? std::max(Selector.From, Value.whole().weakest(uint64_t(1) << Lane))
          : Basis::Unknown;
  setScalar(I.Defs[0].Value, From == Basis::Unknown
                                 ? Scalar()
                                 : Scalar::of(Value.Lanes[Lane], From));
}

/// With a constant lane, this is how LLVM spills an SGPR.
void WaveValues::executeWriteLane(const DecodedInst &I) {
  unsigned Vgpr = I.Defs[0].Value;
  if (!Vgprs.spilledSgprs(Vgpr)) {
    Vgprs.forget(Vgpr);
    if (!I.Srcs[1].isConstant())
      return;
    auto [It, IsNew] = SpillAreas.try_emplace(&I, Sgprs.size());
    if (IsNew)
      Sgprs.resize(Sgprs.size() + F.WaveSize);
    Vgprs.spilledSgprs(Vgpr) = It->second;
  }
  if (I.Srcs[1].isConstant())
    Sgprs[Vgprs.spilledSgprs(Vgpr) + I.Srcs[1].Value % F.WaveSize] =
        scalar(I.Srcs[0]);
}

/// Each lane takes the value of its lane in \p From. Returns the lanes whose
/// source is off or does not exist, which get zero.
uint64_t WaveValues::shuffle(Lanewise &Value, const LaneValues &From) const {
  Lanewise Old = Value;
  Value.Low = LaneBases::of(Basis::Exact);
  uint64_t Invalid = 0;
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane) {
    uint64_t Source = From[Lane] < NoLane ? uint64_t(1) << From[Lane] : 0;
    Source &= active();
    Value.Lanes[Lane] = Source ? Old.Lanes[From[Lane]] : 0;
    Value.Low |= LaneBases::of(Old.Low.weakest(Source), uint64_t(1) << Lane);
    Invalid |= uint64_t(!Source) << Lane;
  }
  Value.Whole = Value.Low;
  return Invalid;
}

/// Returns the active lanes that keep the old value of the destination.
uint64_t WaveValues::applyDpp(const DecodedInst &I, Lanewise &Value) {
  const std::optional<LaneShuffle> &Dpp = Decoded[I].Dpp;
  if (!Dpp) {
    Value.Low = Value.Whole = {};
    return 0;
  }
  LaneValues From;
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane) {
    int InRow = Dpp->From[Lane % 16];
    From[Lane] = InRow < 0 ? NoLane : alignDown(Lane, 16) + InRow;
  }
  uint64_t Invalid = shuffle(Value, From);
  return active() & (~Dpp->Enabled | (Dpp->ZeroIfInvalid ? 0 : Invalid));
}

void WaveValues::keepLanes(Operand Dest, uint64_t Lanes, Lanewise &Result) {
  const Vector &Old = Vgprs.read(Dest.Value);
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane)
    if (Lanes >> Lane & 1)
      Result.Lanes[Lane] = Old.Lanes[Lane];
  Result.Low = Result.Whole = Result.Low.in(~Lanes) | Old.whole().in(Lanes);
}

void WaveValues::executeShuffle(const DecodedInst &I, const Rule &R) {
  SmallVector<Operand, 3> Selectors(ArrayRef(I.Srcs).take_front(R.NumSources));
  Operand *Data = &Selectors[R.has(Rule::DataLast)];
  if (isUnknown(*Data))
    return forget(I);
  Lanewise Value, In[3];
  read(*Data, F.WaveSize, Value);
  Selectors.erase(Data);
  Selectors.resize(2, Operand::constant(0));
  Selectors.push_back(Operand::constant(Decoded[I].Immediate));
  for (auto [Selector, Lanes] : zip_equal(Selectors, In))
    read(Selector, F.WaveSize, Lanes);
  LaneValues From;
  R.Apply(In[0].Lanes.data(), In[1].Lanes.data(), In[2].Lanes.data(),
          From.data(), F.WaveSize);
  // What a lane gets from one that is off differs between the instructions.
  uint64_t Invalid = shuffle(Value, From);
  Value.Low |= In[0].Low | In[1].Low | LaneBases::of(Basis::Guessed, Invalid);
  setLanes(I.Defs[0].Value, Value);
}

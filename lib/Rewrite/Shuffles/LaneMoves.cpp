//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A wave consists of rows of 16 lanes. DPP and permlane16 read within the row,
/// and permlanex16 reads the other row of the same 32 lanes. So lanes fall into
/// three sets, each with a move of its own. In a shift down by 4 in wave32:
///
///   lanes 28-31        keep their value
///   lanes 12-15        read the other row    permlanex16
///   lanes 0-11, 16-27  read their own row    DPP row_ror:12
///
/// No value takes two hops, because the lane between them could be inactive.
//===----------------------------------------------------------------------===//

#include "LaneMoves.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned RowSize = 16, BankSize = 4, AllMasks = 0xf;

namespace {
/// DPP controls. Those for rows take an amount in their low four bits.
/// Source: RDNA 3 ISA guide, "DPP16".
enum DppControl : unsigned {
  LastQuadPermute = 0xff,
  RowRotateRight = 0x120,
  RowShare = 0x150,
  RowXor = 0x160,
};

/// DPP writes only the lanes whose row and whose bank are both named.
struct DppMasks {
  unsigned Rows = 0, Banks = 0;

  /// The smallest masks that let all of \p Lanes be written.
  explicit DppMasks(LaneSet Lanes) {
    for (; Lanes; Lanes &= Lanes - 1) {
      unsigned Lane = countr_zero(Lanes);
      Rows |= 1u << Lane / RowSize;
      Banks |= 1u << Lane % RowSize / BankSize;
    }
  }
  LaneSet lanes() const {
    return lanesWhere(64, [&](unsigned Lane) {
      return Rows >> Lane / RowSize & Banks >> Lane % RowSize / BankSize & 1;
    });
  }
};
} // namespace

LaneSet tandem::lanesWhere(unsigned WaveSize,
                           function_ref<bool(unsigned)> Test) {
  LaneSet Lanes = 0;
  for (unsigned Lane : seq(WaveSize))
    Lanes |= LaneSet(Test(Lane)) << Lane;
  return Lanes;
}

/// The source of \p Lane if \p Selectors has a field for each of \p Width
/// lanes.
static unsigned selected(uint64_t Selectors, unsigned Width, unsigned Lane) {
  return Lane - Lane % Width +
         (Selectors >> Lane % Width * Log2_32(Width)) % Width;
}

static std::optional<unsigned> dppSource(unsigned Control, unsigned Lane) {
  if (Control <= LastQuadPermute)
    return selected(Control, BankSize, Lane);
  unsigned Amount = Control % RowSize, Row = Lane - Lane % RowSize;
  switch (Control - Amount) {
  case RowRotateRight:
    return Row + (Lane - Amount) % RowSize;
  case RowShare:
    return Row + Amount;
  case RowXor:
    return Lane ^ Amount;
  default:
    return std::nullopt;
  }
}

std::optional<unsigned> LaneMove::sourceOf(unsigned Lane) const {
  switch (Kind) {
  case Stay:
    return Lane;
  case Dpp:
    return dppSource(Control, Lane);
  case Dpp8:
    return selected(Control, 8, Lane);
  case Permlane:
    return selected(Control, RowSize, Lane);
  case PermlaneX:
    return selected(Control, RowSize, Lane) ^ RowSize;
  case ReadLane:
    return Control;
  }
  llvm_unreachable("no such move");
}

/// The first of \p Moves that follows \p Map in all of \p Lanes.
static std::optional<LaneMove> firstMatch(ArrayRef<LaneMove> Moves,
                                          const LaneMap &Map, LaneSet Lanes) {
  for (const LaneMove &Move : Moves)
    if (all_of(seq(Map.size()), [&](unsigned Lane) {
          return !hasLane(Lanes, Lane) || Move.sourceOf(Lane) == Map[Lane];
        }))
      return Move;
  return std::nullopt;
}

/// The only selectors for groups of \p Width that could follow \p Map.
static uint64_t selectorsFor(const LaneMap &Map, LaneSet Lanes,
                             unsigned Width) {
  uint64_t Selectors = 0;
  for (unsigned Lane : seq(Map.size()))
    if (hasLane(Lanes, Lane))
      Selectors |= uint64_t(Map[Lane] % Width) << Lane % Width * Log2_32(Width);
  return Selectors;
}

static std::optional<LaneMove> moveWithinRow(const LaneMap &Map,
                                             LaneSet Lanes) {
  if (!Lanes)
    return std::nullopt;
  // One lane settles the amount of each kind of DPP. A rotation also serves
  // for a shift.
  unsigned Lane = countr_zero(Lanes), From = Map[Lane];
  // Cheapest first: LLVM folds DPP into its user, but not DPP8.
  return firstMatch({{LaneMove::Dpp, selectorsFor(Map, Lanes, BankSize)},
                     {LaneMove::Dpp, RowXor + (From ^ Lane) % RowSize},
                     {LaneMove::Dpp, RowShare + From % RowSize},
                     {LaneMove::Dpp, RowRotateRight + (Lane - From) % RowSize},
                     {LaneMove::Dpp8, selectorsFor(Map, Lanes, 8)},
                     {LaneMove::Permlane, selectorsFor(Map, Lanes, RowSize)}},
                    Map, Lanes);
}

bool ShufflePlan::add(std::optional<LaneMove> Move, LaneSet Lanes) {
  if (!Lanes || !Move)
    return !Lanes;
  LaneSet Below = 0;
  for (const Layer &Each : Layers)
    Below |= Each.Lanes;
  assert(!(Below & Lanes) && "a lane has one source");
  bool IsMasked = Below && Move->Kind == LaneMove::Dpp &&
                  !(DppMasks(Lanes).lanes() & Below);
  Layers.push_back({*Move, Lanes, IsMasked});
  return true;
}

std::optional<ShufflePlan> ShufflePlan::find(const LaneMap &Map, LaneSet Needed,
                                             bool MayReadLane) {
  assert(Needed && "some lane must read");
  unsigned WaveSize = Map.size();
  LaneSet Own = Needed & lanesWhere(WaveSize, [&](unsigned Lane) {
                  return Map[Lane] == Lane;
                });
  LaneSet Far = Needed & lanesWhere(WaveSize, [&](unsigned Lane) {
                  return Map[Lane] / RowSize != Lane / RowSize;
                });
  LaneSet Near = Needed & ~Far;

  std::optional<ShufflePlan> Best;
  auto Offer = [&](const ShufflePlan &Plan) {
    if (!Best || Plan.cycles() < Best->cycles())
      Best = Plan;
  };
  std::optional<LaneMove> Crossing = firstMatch(
      {{LaneMove::PermlaneX, selectorsFor(Map, Far, RowSize)}}, Map, Far);
  if (ShufflePlan Plan(WaveSize);
      Plan.add(Crossing, Far) && Plan.add(moveWithinRow(Map, Near), Near))
    Offer(Plan);
  // The value itself is never the whole result: without a move between them,
  // LLVM could fuse the operations before and after the shuffle.
  if (ShufflePlan Plan(WaveSize);
      Own != Needed && Plan.add(LaneMove(), Own) && Plan.add(Crossing, Far) &&
      Plan.add(moveWithinRow(Map, Near & ~Own), Near & ~Own))
    Offer(Plan);
  LaneMove Broadcast{LaneMove::ReadLane, Map[countr_zero(Needed)]};
  if (ShufflePlan Plan(WaveSize);
      MayReadLane && Far && Near &&
      Plan.add(firstMatch(Broadcast, Map, Needed), Needed))
    Offer(Plan);
  return Best;
}

Cycles ShufflePlan::cycles() const {
  Cycles Total = 0;
  for (auto [Index, Each] : enumerate(Layers)) {
    if (is_contained({LaneMove::Permlane, LaneMove::PermlaneX}, Each.Move.Kind))
      Total += param::PermlaneInterval;
    else if (Each.Move.Kind != LaneMove::Stay)
      Total += param::ValuInterval;
    // A select, or the copy of the value that a masked move overwrites.
    if (Index &&
        (!Each.IsMasked || Layers[Index - 1].Move.Kind == LaneMove::Stay))
      Total += param::ValuInterval;
  }
  return Total;
}

static Value *emitDpp(IRBuilder<> &Builder, Value *Old, Value *Data,
                      unsigned Control, unsigned Rows, unsigned Banks) {
  return Builder.CreateIntrinsic(
      Data->getType(), Intrinsic::amdgcn_update_dpp,
      {Old, Data, Builder.getInt32(Control), Builder.getInt32(Rows),
       Builder.getInt32(Banks), /*bound_ctrl=*/Builder.getTrue()});
}

/// readlane also reads an inactive lane, so the scalar unit tests EXEC.
static Value *emitReadLane(IRBuilder<> &Builder, Value *Data, unsigned Lane) {
  Value *Exec = Builder.CreateIntrinsic(
      Builder.getInt32Ty(), Intrinsic::amdgcn_ballot, Builder.getTrue());
  Value *IsActive =
      Builder.CreateIsNotNull(Builder.CreateAnd(Exec, 1u << Lane));
  Value *Read =
      Builder.CreateIntrinsic(Data->getType(), Intrinsic::amdgcn_readlane,
                              {Data, Builder.getInt32(Lane)});
  return Builder.CreateSelect(IsActive, Read, Builder.getInt32(0));
}

static Value *emitMove(IRBuilder<> &Builder, LaneMove Move, Value *Data) {
  Type *Ty = Data->getType();
  Value *Unused = PoisonValue::get(Ty);
  switch (Move.Kind) {
  case LaneMove::Stay:
    return Data;
  case LaneMove::Dpp:
    return emitDpp(Builder, Unused, Data, Move.Control, AllMasks, AllMasks);
  case LaneMove::Dpp8:
    return Builder.CreateIntrinsic(Ty, Intrinsic::amdgcn_mov_dpp8,
                                   {Data, Builder.getInt32(Move.Control)});
  case LaneMove::Permlane:
  case LaneMove::PermlaneX:
    return Builder.CreateIntrinsic(
        Ty,
        Move.Kind == LaneMove::Permlane ? Intrinsic::amdgcn_permlane16
                                        : Intrinsic::amdgcn_permlanex16,
        {Unused, Data, Builder.getInt32(Lo_32(Move.Control)),
         Builder.getInt32(Hi_32(Move.Control)), /*fi=*/Builder.getFalse(),
         /*bound_ctrl=*/Builder.getTrue()});
  case LaneMove::ReadLane:
    return emitReadLane(Builder, Data, Move.Control);
  }
  llvm_unreachable("no such move");
}

Value *ShufflePlan::emit(IRBuilder<> &Builder, Value *Data) const {
  Value *Result = emitMove(Builder, Layers.front().Move, Data);
  for (const Layer &Each : drop_begin(Layers)) {
    if (Each.IsMasked) {
      DppMasks Masks(Each.Lanes);
      Result = emitDpp(Builder, Result, Data, Each.Move.Control, Masks.Rows,
                       Masks.Banks);
      continue;
    }
    Value *Moved = emitMove(Builder, Each.Move, Data);
    Value *IsOurs = Builder.CreateIntrinsic(
        Builder.getInt1Ty(), Intrinsic::amdgcn_inverse_ballot,
        Builder.getIntN(WaveSize, Each.Lanes));
    Result = Builder.CreateSelect(IsOurs, Moved, Result);
  }
  return Result;
}

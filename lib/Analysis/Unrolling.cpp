//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the parts into which unrolling has split one loop of the source, and
/// divides its assumed trip count among them. Otherwise each part would get the
/// whole count, and unrolling would seem to multiply the work.
//===----------------------------------------------------------------------===//

#include "Behaviour.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <set>

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;
static constexpr unsigned MaxFactor = 64, MaxFactorWithoutLoop = 8;

namespace {
/// What some blocks do, such as one iteration of a loop.
struct Body {
  void add(const Operation &Op, uint16_t Imm);
  void add(const Behaviour::Access &A);

  /// The constants that it adds to a register or subtracts.
  std::set<uint64_t> Steps;
  /// The buffers that it uses, and how far an iteration moves in each.
  std::set<uint64_t> Buffers;
  std::set<std::pair<uint64_t, int64_t>> Strides;
  unsigned Bytes = 0, StoredBytes = 0;
  unsigned ValuOperations = 0, FloatOperations = 0;
};

class TripSharing {
public:
  TripSharing(const DecodedFunction &F, const ControlFlow &Flow, Path &Seen,
              Behaviour &Result)
      : F(F), Flow(Flow), Seen(Seen), Result(Result), Loops(Result.Loops) {}

  void run();

private:
  Body bodyOf(ArrayRef<uint32_t> Blocks) const;
  bool isOpen(uint32_t Loop) const;
  void shareWithLoops(uint32_t Rest, int Direction);
  SmallVector<uint32_t> guardedBlocksBeside(uint32_t Loop, int Direction) const;
  bool shareWithBlocks(uint32_t Main, int Direction);
  bool shareWithBlocks(uint32_t Main) {
    return Loops[Main].Entries &&
           (shareWithBlocks(Main, 1) || shareWithBlocks(Main, -1));
  }

  const DecodedFunction &F;
  const ControlFlow &Flow;
  Path &Seen;
  const Behaviour &Result;
  MutableArrayRef<Behaviour::Loop> Loops;
  std::vector<Body> Bodies;
};
} // namespace

void Body::add(const Operation &Op, uint16_t Imm) {
  if (!Op.Op->is(OpId::ScratchAccess)) {
    Bytes += Op.Op->AccessBytes;
    StoredBytes += Op.Defs.empty() ? Op.Op->AccessBytes : 0;
  }
  if (Op.Op->isValu() && !copiedVgpr(Op)) {
    ++ValuOperations;
    FloatOperations += Op.Op->Name.contains("_f");
  }
  if (Op.Op->is(OpId::ScalarAddImmediate))
    Steps.insert(std::abs(int16_t(Imm)));
  if (!Op.Op->is(OpId::AddU32, OpId::AddCarryOut, OpId::ScalarAdd,
                 OpId::ScalarAddSigned))
    return;
  for (Operand Src : Op.Srcs)
    if (Src.isConstant() && Src.Value)
      Steps.insert(std::abs(int64_t(int32_t(Src.Value))));
}

void Body::add(const Behaviour::Access &A) {
  if (!A.Sample || A.Sample->First.From == Basis::Unknown)
    return;
  uint64_t Buffer = A.IsLds ? 0 : A.Sample->firstAddress() >> BufferBits;
  Buffers.insert(Buffer);
  if (!A.Sample->Strides.empty() && A.Sample->Strides.back().value_or(0))
    Strides.emplace(Buffer, *A.Sample->Strides.back());
}

Body TripSharing::bodyOf(ArrayRef<uint32_t> Blocks) const {
  Body Sum;
  for (uint32_t Member : Blocks)
    for (uint32_t Index :
         seq(Flow.Blocks[Member].Begin, Flow.Blocks[Member].End)) {
      const DecodedInst &I = F.Insts[Index];
      bool HasImm = I.IsValid && I.Op->is(OpId::ScalarAddImmediate);
      Sum.add(I, HasImm ? I.MC.getOperand(I.MC.size() - 1).getImm() : 0);
      if (I.isPair())
        Sum.add(I.Y, 0);
      if (I.Op->AccessBytes)
        Sum.add(Result.Accesses.at(Index));
    }
  return Sum;
}

/// Whether one iteration of \p Main does \p Factor iterations of \p Rest.
static bool isUnrolled(const Body &Main, const Body &Rest, unsigned Factor) {
  if (Main.StoredBytes != Factor * Rest.StoredBytes)
    return false;
  bool StridesFurther = false, StridesAlike = false;
  for (auto [Buffer, Stride] : Rest.Strides) {
    StridesFurther |= Main.Strides.count({Buffer, Factor * uint64_t(Stride)});
    StridesAlike |= Main.Strides.count({Buffer, Stride});
  }
  // Copies may share some of their loads.
  auto IsAbout = [&](unsigned InMain, unsigned InRest) {
    return InMain > InRest && 2 * InMain >= Factor * InRest &&
           InMain <= Factor * InRest;
  };
  if (StridesFurther)
    return IsAbout(Main.Bytes, Rest.Bytes);
  if (StridesAlike || Main.Bytes != Factor * Rest.Bytes)
    return false;

  // The addresses tell nothing, so the counters or the arithmetic must.
  bool StepsFurther = any_of(Rest.Steps, [&](uint64_t Step) {
    return Main.Steps.count(Factor * Step);
  });
  if (!Rest.Bytes)
    return StepsFurther && IsAbout(Main.ValuOperations, Rest.ValuOperations);
  return StepsFurther ||
         (Main.Buffers == Rest.Buffers &&
          Main.FloatOperations == Factor * Rest.FloatOperations &&
          (Rest.FloatOperations ||
           IsAbout(Main.ValuOperations, Rest.ValuOperations)));
}

/// The same for one copy of the body that is no loop.
static bool isLeftOver(const Body &Main, const Body &Copy, unsigned Factor) {
  if (Main.Bytes != Factor * Copy.Bytes ||
      Main.StoredBytes != Factor * Copy.StoredBytes ||
      Main.Buffers != Copy.Buffers ||
      Main.FloatOperations != Factor * Copy.FloatOperations)
    return false;
  return (Copy.Bytes && !Copy.Buffers.empty()) ||
         ((Copy.Bytes || Copy.FloatOperations) && Main.Steps.count(Factor));
}

bool TripSharing::isOpen(uint32_t Loop) const {
  return Loop < Loops.size() && Loops[Loop].From == TripSource::Default &&
         Flow.Loops[Loop].IsInnermost;
}

/// Takes \p Factor times the result from \p Left. A count below the factor
/// would hide the loop that usually does the work, so that gets a fraction.
static double takeTrips(double &Left, unsigned Factor, bool IsWidest) {
  double Rest = IsWidest && Left < Factor ? 0 : std::fmod(Left, Factor);
  return (std::exchange(Left, Rest) - Rest) / Factor;
}

/// Looks for unrolled copies of \p Rest on one side of it. There are several if
/// a loop was unrolled twice.
void TripSharing::shareWithLoops(uint32_t Rest, int Direction) {
  SmallVector<std::pair<unsigned, uint32_t>> Copies;
  for (uint32_t Main = Rest + Direction;
       isOpen(Main) && Flow.Loops[Main].Parent == Flow.Loops[Rest].Parent;
       Main += Direction) {
    auto Factors = seq_inclusive(2u, MaxFactor);
    auto Factor = find_if(Factors, [&](unsigned Each) {
      return isUnrolled(Bodies[Main], Bodies[Rest], Each);
    });
    if (Factor == Factors.end())
      break;
    if (Loops[Main].Entries)
      Copies.emplace_back(*Factor, Main);
  }
  if (Copies.empty())
    return;

  sort(Copies, std::greater<>());
  // Rest may itself be unrolled, with guarded copies as its remainder.
  shareWithBlocks(Rest);
  double Left = Loops[Rest].Trips, Entries = 0;
  for (auto [Factor, Main] : Copies) {
    Loops[Main].Trips = takeTrips(Left, Factor, /*IsWidest=*/!Entries);
    Loops[Main].From = TripSource::Unrolled;
    Entries = std::max(Entries, Loops[Main].Entries);
  }
  // A wave that fails the test before the unrolled loop leaves it all the work.
  double Shared = Entries / std::max(Entries, Loops[Rest].Entries);
  Loops[Rest].Trips = Shared * Left + (1 - Shared) * Loops[Rest].Trips;
  Loops[Rest].From = TripSource::Remainder;
}

/// The nearest blocks after or before a loop that a branch can skip.
SmallVector<uint32_t> TripSharing::guardedBlocksBeside(uint32_t Loop,
                                                       int Direction) const {
  const ControlFlow::Loop &L = Flow.Loops[Loop];
  SmallVector<uint32_t> Found;
  uint32_t Index = Direction > 0 ? L.Blocks.back() : L.Header;
  for (unsigned Count = 0; Count != 2 * MaxFactorWithoutLoop; ++Count) {
    Index += Direction;
    if (!Index || Index >= Flow.Blocks.size())
      break;
    if (Flow.Blocks[Index].Loop != L.Parent)
      continue;
    const ControlFlow::Block &Guard = Flow.Blocks[Index - 1];
    if (Guard.Loop == L.Parent && Guard.Target != None &&
        Guard.Fallthrough != None)
      Found.push_back(Index);
  }
  return Found;
}

/// Looks for a remainder that is no loop, as after unrolling by two.
bool TripSharing::shareWithBlocks(uint32_t Main, int Direction) {
  SmallVector<std::pair<uint32_t, Body>> Candidates;
  for (uint32_t Block : guardedBlocksBeside(Main, Direction))
    Candidates.emplace_back(Block, bodyOf(Block));
  for (unsigned Factor = 2; Factor <= MaxFactorWithoutLoop; ++Factor) {
    SmallVector<uint32_t> Copies;
    for (const auto &[Block, Copy] : Candidates)
      if (Copies.size() != Factor - 1 && isLeftOver(Bodies[Main], Copy, Factor))
        Copies.push_back(Block);
    if (Copies.size() != Factor - 1)
      continue;
    double Left = Loops[Main].Trips;
    Loops[Main].Trips = takeTrips(Left, Factor, /*IsWidest=*/true);
    Loops[Main].From = TripSource::Unrolled;
    sort(Copies);
    for (auto [Number, Block] : enumerate(Copies)) {
      double Share = std::clamp(Left - Number, 0.0, 1.0);
      Seen.Blocks[Block].Runs *= Share;
      Seen.Blocks[Block].Jumps *= Share;
    }
    return true;
  }
  return false;
}

void TripSharing::run() {
  SmallVector<uint32_t> Open;
  for (auto [Index, L] : enumerate(Flow.Loops)) {
    Bodies.push_back(isOpen(Index) ? bodyOf(L.Blocks) : Body());
    if (isOpen(Index))
      Open.push_back(Index);
  }
  sort(Open, [&](uint32_t A, uint32_t B) {
    return std::tuple(Bodies[A].Bytes, Bodies[A].ValuOperations, A) <
           std::tuple(Bodies[B].Bytes, Bodies[B].ValuOperations, B);
  });
  // Loops are numbered from the last. The remainder usually comes second.
  for (int Direction : {1, -1})
    for (uint32_t Rest : Open)
      if (isOpen(Rest))
        shareWithLoops(Rest, Direction);
  for (uint32_t Main : Open)
    if (isOpen(Main))
      shareWithBlocks(Main);
}

void tandem::shareTrips(const DecodedFunction &F, const ControlFlow &Flow,
                        Path &Seen, Behaviour &Result) {
  TripSharing(F, Flow, Seen, Result).run();
}

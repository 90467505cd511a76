//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The trip counts of loops whose end the values do not decide.
//===----------------------------------------------------------------------===//

#include "Behaviour.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;

StringRef tandem::describe(TripSource Source) {
  static constexpr StringLiteral Names[] = {
      "code", "user", "default", "unrolled", "remainder", "lanes", "retry"};
  return Names[static_cast<unsigned>(Source)];
}

namespace {
/// What one iteration does, without its inner loops.
struct Body {
  Body(const DecodedFunction &F, const ControlFlow &Flow,
       const ControlFlow::Loop &L);

  /// The constants that it adds to a register or subtracts.
  SmallSet<uint32_t, 4> Steps;
  unsigned Bytes = 0, ValuOperations = 0;
  bool HasCompareAndSwap = false;

private:
  void add(const Operation &Op, uint16_t Imm);
};
} // namespace

void Body::add(const Operation &Op, uint16_t Imm) {
  Bytes += Op.Op->AccessBytes;
  ValuOperations += Op.Op->isValu();
  HasCompareAndSwap |= Op.Op->IsCompareSwap;
  if (Op.Op->is(OpId::ScalarAddImmediate))
    Steps.insert(std::abs(int16_t(Imm)));
  if (!Op.Op->is(OpId::AddU32, OpId::AddCarryOut, OpId::ScalarAdd,
                 OpId::ScalarAddSigned))
    return;
  for (Operand Src : Op.Srcs)
    if (Src.isConstant() && Src.Value)
      Steps.insert(std::abs(int64_t(int32_t(Src.Value))));
}

Body::Body(const DecodedFunction &F, const ControlFlow &Flow,
           const ControlFlow::Loop &L) {
  for (uint32_t Member : L.Blocks) {
    const ControlFlow::Block &B = Flow.Blocks[Member];
    for (const DecodedInst &I :
         ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin)) {
      bool HasImm = I.IsValid && I.Op->is(OpId::ScalarAddImmediate);
      add(I, HasImm ? I.MC.getOperand(I.MC.size() - 1).getImm() : 0);
      if (I.isPair())
        add(I.Y, 0);
    }
  }
}

/// How many iterations of \p Rest one of \p Main does; 0 if it is no unrolled
/// copy. A counter must take steps that many times as large, and the bytes
/// moved, or else the arithmetic, must be that many times as much.
static unsigned unrollFactor(const Body &Main, const Body &Rest) {
  constexpr unsigned MaxFactor = 64;
  for (unsigned Factor = 2; Factor <= MaxFactor; ++Factor) {
    bool HasWork =
        Rest.Bytes
            ? Main.Bytes == Factor * Rest.Bytes
            : !Main.Bytes && Main.ValuOperations > Rest.ValuOperations &&
                  2 * Main.ValuOperations >= Factor * Rest.ValuOperations &&
                  Main.ValuOperations <= Factor * Rest.ValuOperations;
    if (HasWork && any_of(Rest.Steps, [&](uint32_t Step) {
          return Main.Steps.contains(Factor * Step);
        }))
      return Factor;
  }
  return 0;
}

/// An unrolled loop and its remainder stand for one loop of the source. They
/// are neighbours, in either order.
static void shareTrips(const ControlFlow &Flow, ArrayRef<Body> Bodies,
                       MutableArrayRef<Behaviour::Loop> Loops) {
  auto Share = [&](unsigned Main, unsigned Rest) {
    for (unsigned Index : {Main, Rest})
      if (Loops[Index].From != TripSource::Default ||
          !Flow.Loops[Index].IsInnermost)
        return;
    unsigned Factor = unrollFactor(Bodies[Main], Bodies[Rest]);
    if (!Factor || Flow.Loops[Main].Parent != Flow.Loops[Rest].Parent)
      return;
    // A count below the factor would hide the loop that usually does the work.
    double Trips = Loops[Main].Trips;
    Loops[Rest].Trips = Trips < Factor ? 0 : std::fmod(Trips, Factor);
    Loops[Main].Trips = (Trips - Loops[Rest].Trips) / Factor;
    Loops[Main].From = TripSource::Unrolled;
    Loops[Rest].From = TripSource::Remainder;
  };
  for (unsigned Index = 1; Index < Loops.size(); ++Index) {
    Share(Index, Index - 1);
    Share(Index - 1, Index);
  }
}

std::vector<Behaviour::Loop> tandem::countTrips(const DecodedFunction &F,
                                                const ControlFlow &Flow,
                                                const Path &Seen,
                                                const CostOptions &Options,
                                                unsigned WaveSize) {
  std::vector<Behaviour::Loop> Loops(Flow.Loops.size());
  std::vector<Body> Bodies;
  for (auto [L, Counts, Loop] : zip_equal(Flow.Loops, Seen.Loops, Loops)) {
    auto Set = [&, &Loop = Loop](double Trips, TripSource From) {
      Loop.Trips = Trips;
      Loop.From = From;
    };
    double Around =
        L.Parent == None ? Seen.Waves : Seen.Loops[L.Parent].Iterations;
    Loop.Entries = Around ? Counts.Entries / Around : 1;
    const ControlFlow::Block &Header = Flow.Blocks[L.Header];
    auto Stated = Options.LoopTrips.find(positionOf(F.Insts[Header.Begin]));
    Bodies.emplace_back(F, Flow, L);
    if (Stated != Options.LoopTrips.end())
      Set(Stated->second, TripSource::User);
    else if (L.VisitsLanes)
      Set(WaveSize / (Header.IsDivergent ? 4.0 : 1.0), TripSource::Lanes);
    else if (Counts.Entries && !Counts.IsOpen)
      Set(Counts.Iterations / Counts.Entries, TripSource::Code);
    else if (Bodies.back().HasCompareAndSwap && L.IsDivergent)
      Set(1, TripSource::Retry);
    else
      Set(L.Depth <= MaxWeightedDepth ? Options.TripCount : 1,
          TripSource::Default);
  }
  shareTrips(Flow, Bodies, Loops);
  for (auto [L, Loop] : zip_equal(reverse(Flow.Loops), reverse(Loops)))
    Loop.Weight = Loop.Entries * Loop.Trips *
                  (L.Parent == None ? 1 : Loops[L.Parent].Weight);
  return Loops;
}

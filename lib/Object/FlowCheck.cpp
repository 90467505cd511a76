//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A wave's LDS instructions finish in order, and lgkmcnt counts those that
/// have not. So a write is done after `s_waitcnt lgkmcnt(N)` if at least N more
/// LDS instructions have followed it. Scalar loads, flat accesses and GDS use
/// the same counter but can overtake the write, so they are not among those N.
/// Source: RDNA 3 ISA guide, "Data Dependency Resolution".
//===----------------------------------------------------------------------===//

#include "tandem/Object/FlowCheck.h"
#include "tandem/Object/Dataflow.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

/// The highest value of lgkmcnt. A wait for it does nothing.
static constexpr unsigned MaxCount = 63;

namespace {
/// The latest write to LDS that may be in flight.
struct PendingWrite {
  /// The LDS instructions since, or MaxCount if there is no such write.
  unsigned Followers = MaxCount;
  uint32_t Index = 0;
};
} // namespace

static bool accessesLds(const CodeObject &Object, const DecodedInst &I) {
  // Bit 17 of the encoding selects GDS.
  return I.Op->Class == OpClass::Lds && !I.Op->is(OpId::LdsDirectLoad) &&
         !(Object.bytesAt(I.Address)[2] & 2);
}

/// Stores and atomics.
static bool writesMemory(const Opcode &Op) {
  return Op.Role != OpRole::LanePermute && !Op.is(OpId::LdsLoad) &&
         Op.AccessBytes;
}

/// The value to which \p I lets lgkmcnt fall.
static unsigned awaitedCount(const DecodedInst &I) {
  switch (I.Op->Role) {
  case OpRole::WaitCounters:
    return I.Imm >> 4 & MaxCount;
  case OpRole::WaitLdsAndScalar:
    return I.Imm & MaxCount;
  case OpRole::WaitIdle:
  // By the calling convention, a function waits for everything as it starts.
  case OpRole::Call:
    return 0;
  default:
    return MaxCount;
  }
}

std::vector<EarlyBarrier> tandem::findEarlyBarriers(const CodeObject &Object,
                                                    const DecodedFunction &F) {
  auto IsBarrier = [](const Inst &I) {
    return I.Op->Class == OpClass::Barrier;
  };
  if (none_of(F.Insts, IsBarrier))
    return {};
  std::vector<PendingWrite> Before = solveForward<PendingWrite>(
      F,
      [&](uint32_t Index, PendingWrite &Write) {
        const DecodedInst &I = F.Insts[Index];
        if (accessesLds(Object, I))
          Write = writesMemory(*I.Op)
                      ? PendingWrite{0, Index}
                      : PendingWrite{Write.Followers + 1, Write.Index};
        if (Write.Followers >= awaitedCount(I))
          Write = {};
      },
      [](PendingWrite &Into, const PendingWrite &From) {
        if (From.Followers >= Into.Followers)
          return false;
        Into = From;
        return true;
      });
  std::vector<EarlyBarrier> Barriers;
  for (auto [Index, I, Write] : enumerate(F.Insts, Before))
    if (IsBarrier(I) && Write.Followers != MaxCount)
      Barriers.push_back({uint32_t(Index), Write.Index});
  return Barriers;
}

const DecodedInst *tandem::findUndecodedInstruction(const DecodedFunction &F) {
  auto IsUndecoded = [](const DecodedInst &I) {
    return !I.IsValid && !I.isPair();
  };
  if (F.MayBeData || none_of(F.Insts, IsUndecoded))
    return nullptr;
  std::vector<char> IsReached = solveForward<char>(
      F, [](uint32_t Index, char &Reached) { Reached |= Index == 0; },
      [](char &Into, char From) { return From && !std::exchange(Into, From); });
  for (auto [Index, I] : enumerate(F.Insts))
    if (IsUndecoded(I) && (Index == 0 || IsReached[Index]))
      return &I;
  return nullptr;
}

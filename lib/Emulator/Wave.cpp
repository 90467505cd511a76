//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The instruction loop of a wave, and its checks.
//===----------------------------------------------------------------------===//

#include "tandem/Emulator/Wave.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// A counter holds six bits, and the wave stalls rather than overflow it.
static constexpr unsigned MaxInFlight = 63;

void LoadTracker::Queue::keepNewest(unsigned Count) {
  if (Operations.size() <= Count)
    return;
  Operations.erase(Operations.begin(), Operations.end() - Count);
  Pending.reset();
  for (const BoundInst *I : Operations)
    Pending |= I->Loads;
}

void LoadTracker::issue(const BoundInst &I) {
  for (auto [Bit, Q] : enumerate(Queues)) {
    // Scalar loads return in any order, so only a wait for zero retires them.
    bool IsUnordered = 1 << Bit == ScalarCounter;
    if (!(I.Counters >> Bit & 1) ||
        (IsUnordered && is_contained(Q.Operations, &I)))
      continue;
    Q.Operations.push_back(&I);
    Q.Pending |= I.Loads;
  }
  Pending |= I.Loads;
  IsIdle = false;
  if (std::max(Queues[0].Operations.size(), Queues[1].Operations.size()) >
      2 * MaxInFlight)
    wait(MaxInFlight, MaxInFlight);
}

void LoadTracker::wait(unsigned VectorLeft, unsigned LdsLeft) {
  Queues[0].keepNewest(VectorLeft);
  Queues[1].keepNewest(LdsLeft);
  if (LdsLeft == 0)
    Queues[2].keepNewest(0);
  Pending = Queues[0].Pending | Queues[1].Pending | Queues[2].Pending;
  IsIdle = Pending.none();
}

const BoundInst *LoadTracker::findConflict(const BoundInst &I) const {
  if (!I.Counters && (Pending & I.Uses).none())
    return nullptr;
  for (auto [Bit, Q] : enumerate(Queues)) {
    // A load may overwrite the result of an earlier one that returns first.
    bool IsInOrder = I.Counters >> Bit & 1 && I.Counters != ScalarCounter;
    RegisterSet Needed = IsInOrder ? I.Uses : I.Uses | I.Loads;
    if ((Q.Pending & Needed).none())
      continue;
    ArrayRef<const BoundInst *> InFlight = Q.Operations;
    if (1 << Bit != ScalarCounter)
      InFlight = InFlight.take_back(MaxInFlight);
    for (const BoundInst *Load : reverse(InFlight))
      if ((Load->Loads & Needed).any())
        return Load;
  }
  return nullptr;
}

const BoundInst *LoadTracker::pendingLdsWrite() const {
  for (const BoundInst *I : Queues[1].Operations)
    if (I->Loads.none() && I->Op->Class == OpClass::Lds)
      return I;
  return nullptr;
}

WaveState::WaveState(Dispatch &Launch)
    : Launch(Launch), Size(Launch.Kernel.WaveSize),
      NumVgprs(std::clamp(Launch.Info.AllocatedVgprs, 1u, MaxVgprs)),
      Vgprs(NumVgprs * Size, Launch.Uninitialized),
      Scratch(size_t(Launch.ScratchBytes) * Size, Launch.Uninitialized) {
  Sgprs.fill(Launch.Uninitialized);
  scc() &= 1;
}

Fault WaveState::makeFault(Fault::KindTy Kind, const Twine &Message,
                           std::optional<unsigned> Lane) const {
  const Dim3 &Group = Launch.GroupId;
  std::string Place = formatv("group ({0},{1},{2}), wave {3}", Group[0],
                              Group[1], Group[2], Number);
  if (Lane)
    Place += ", lane " + utostr(*Lane);
  Fault F(Kind, (Message + ": " +
                 Launch.Code.describe(*Current, Launch.Kernel) + ", " + Place)
                    .str());
  F.Address = Current->Address;
  return F;
}

void WaveState::fail(Fault::KindTy Kind, const Twine &Message,
                     std::optional<unsigned> Lane) {
  if (!Launch.Failure)
    Launch.Failure = makeFault(Kind, Message, Lane);
  State = Ended;
}

void WaveState::jump(uint64_t Address) {
  Next = Launch.Code.at(Address);
  if (!Next)
    fail(Fault::BadJump, "control reaches an address with no instruction");
  else if (Next->Function->WaveSize != Size)
    fail(Fault::BadJump,
         "call to " + Next->Function->Name + ", which has another wave size");
}

bool WaveState::mayExecute(const BoundInst &I) {
  if (I.VgprEnd > NumVgprs) {
    fail(Fault::BadRegister, "v" + Twine(I.VgprEnd - 1) + " is past the " +
                                 Twine(NumVgprs) + " VGPRs of the descriptor");
    return false;
  }
  if (const BoundInst *Load = Loads.conflict(I)) {
    fail(Fault::MissingWait, "no wait for the result of " +
                                 Launch.Code.describe(*Load, Launch.Kernel) +
                                 " before its register is used");
    return false;
  }
  return true;
}

void WaveState::run(uint64_t Steps) {
  ExecutionCounts Counts;
  for (; Steps && State == Running; --Steps) {
    if (Launch.BeforeStep)
      Launch.BeforeStep(*this);
    const BoundInst &I = *(Current = Next++);
    if (!mayExecute(I))
      break;
    Launch.Executed[I.Index] += exec() || !I.IsPerLane;
    if (!I.Source) {
      // Control runs off the end of a function, maybe into the next one.
      jump(I.Address);
      continue;
    }
    ++Counts.Instructions;
    Counts.ValuSlots += I.IsValu;
    Counts.Pairs += I.Y != nullptr;
    if (Launch.Sink)
      Trace.emplace_back(I.Source,
                         Size == 64 && (!Lo_32(exec()) || !Hi_32(exec())));
    I.Run(*this, I);
    if (Next != &I + 1)
      ++Launch.Jumps[I.Index];
    if (I.Counters)
      Loads.issue(I);
  }
  Launch.Counts += Counts;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A loop is the target of a back edge in a depth-first search. A branch to a
/// lower address is not enough, since compilers move rare blocks to the end.
//===----------------------------------------------------------------------===//

#include "Loops.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

double KernelLoop::tripsIn(const Dispatch &Launch) const {
  double Trips = Launch.Executed[Header->Index], Entries = Trips;
  for (const BoundInst *Latch : Latches) {
    double Jumps = Launch.Jumps[Latch->Index];
    Entries -=
        Latch->Target == Header ? Jumps : Launch.Executed[Latch->Index] - Jumps;
  }
  return Trips / std::max(Entries, 1.0);
}

std::vector<const DecodedFunction *>
emu::reachableFunctions(const CodeObject &Object,
                        const DecodedFunction &Kernel) {
  SetVector<const DecodedFunction *> Functions;
  Functions.insert(&Kernel);
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (const DecodedInst &I : Functions[Next]->Insts)
      if (I.Callee != DecodedInst::NoIndex)
        Functions.insert(&Object.Functions[I.Callee]);
  return {Functions.begin(), Functions.end()};
}

static void addLoops(ArrayRef<BoundInst> Function,
                     std::vector<KernelLoop> &Loops) {
  enum Visit : uint8_t { NotYet, Open, Done };
  std::vector<Visit> Visits(Function.size(), NotYet);
  auto VisitOf = [&](const BoundInst *I) -> Visit & {
    return Visits[I - Function.data()];
  };
  MapVector<const BoundInst *, SmallVector<const BoundInst *, 1>> Latches;
  // An instruction, and how many of its two successors have been looked at.
  SmallVector<std::pair<const BoundInst *, unsigned>> Path = {
      {Function.data(), 0}};
  Visits[0] = Open;
  while (!Path.empty()) {
    const BoundInst *I = Path.back().first;
    unsigned Edge = Path.back().second++;
    if (Edge == 2 || !I->Source) {
      VisitOf(Path.pop_back_val().first) = Done;
      continue;
    }
    const BoundInst *To = Edge                        ? I->Target
                          : I->Source->fallsThrough() ? I + 1
                                                      : nullptr;
    if (To && VisitOf(To) == Open) {
      Latches[To].push_back(I);
    } else if (To && VisitOf(To) == NotYet) {
      VisitOf(To) = Open;
      Path.emplace_back(To, 0);
    }
  }
  for (auto &[Header, Ends] : Latches)
    Loops.push_back({Header, std::move(Ends)});
}

std::vector<KernelLoop> emu::findLoops(BoundCode &Code,
                                       const DecodedFunction &Kernel) {
  std::vector<KernelLoop> Loops;
  for (const DecodedFunction *F : reachableFunctions(Code.Object, Kernel))
    addLoops(Code.code(*F), Loops);
  return Loops;
}

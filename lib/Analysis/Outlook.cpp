//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Searches for the longest path that a wave can take.
//===----------------------------------------------------------------------===//

#include "Outlook.h"
#include "tandem/Model/LoopWeight.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;
/// Beyond these limits, the search takes the longest path in the graph. Each
/// choice adds steps of its own, so that the nearest flags always count.
static constexpr unsigned MaxForks = 200, StepsPerInstruction = 12,
                          StepsPerChoice = 300;

/// A measure of \p Op by which paths are compared. It leaves out what differs
/// between two builds of one source: pairs, copies, spills, waits and delays.
static double workOf(const Operation &Op) {
  // A dword takes memory longer than an operation takes the VALU.
  constexpr double LdsWorkPerByte = 0.5, MemoryWorkPerByte = 2;
  if (!Op.Op || copiedVgpr(Op) || Op.Op->is(OpId::Mov) ||
      Op.Op->is(OpId::ScratchAccess, OpId::ReadLane, OpId::WriteLane))
    return 0;
  if (Op.Op->AccessBytes)
    return Op.Op->AccessBytes *
           (Op.Op->Class == OpClass::Lds ? LdsWorkPerByte : MemoryWorkPerByte);
  return !is_contained({OpClass::Wait, OpClass::Delay, OpClass::Control},
                       Op.Op->Class);
}

Outlook::Outlook(const DecodedFunction &F, const ControlFlow &Flow)
    : F(F), Flow(Flow), Work(Flow.Blocks.size()), Remaining(Flow.Blocks.size()),
      Flags(Flow.Blocks.size()), Choices(Flow.Blocks.size()),
      Exits(Flow.Loops.size(), None), Written(Flow.Loops.size()),
      StepsLeft(StepsPerInstruction * F.Insts.size()) {
  for (auto [B, Sum] : zip_equal(Flow.Blocks, Work))
    for (uint32_t Index : seq(B.Begin, B.End))
      Sum += workOf(F.Insts[Index]) + workOf(F.Insts[Index].Y);
  // The first pass finds the exits, and the second counts what follows them.
  measureRemainders();
  measureRemainders();
  findFlags();
  for (auto [L, Regs] : zip_equal(Flow.Loops, Written)) {
    for (uint32_t Member : L.Blocks)
      for (uint32_t Index :
           seq(Flow.Blocks[Member].Begin, Flow.Blocks[Member].End))
        for (Operand Def : F.Insts[Index].Defs)
          for (unsigned Number : seq(Def.Value, Def.Value + Def.Width))
            if (Def.isSgpr() && Number < sreg::Null)
              Regs.set(Number);
    if (L.Parent != None)
      Written[L.Parent] |= Regs;
  }
}

void Outlook::measureRemainders() {
  std::vector<double> AfterLoop;
  for (uint32_t Exit : Exits)
    AfterLoop.push_back(Exit == None ? 0 : Remaining[Exit]);
  for (uint32_t Index = Flow.Blocks.size(); Index--;) {
    const ControlFlow::Block &B = Flow.Blocks[Index];
    // Outside the ends of loops, a branch on EXEC goes as if some lane were on.
    // LLVM also uses one for a branch that is always or never taken.
    const Opcode &Last = *F.Insts[B.End - 1].Op;
    uint32_t Skipped = None;
    if (Last.Role == OpRole::ExecJump && Flow.contains(B.Loop, B.Target) &&
        Flow.contains(B.Loop, B.Fallthrough))
      Skipped = Last.is(OpId::BranchExecZero) ? B.Target : B.Fallthrough;
    double Longest = 0;
    for (uint32_t Next : {B.Fallthrough, B.Target}) {
      if (Next == None)
        continue;
      if (Next != Skipped)
        Longest =
            std::max(Longest, Next > Index ? Remaining[Next]
                                           : AfterLoop[Flow.Blocks[Next].Loop]);
      // An exit that stays in the loop around it goes before a longer one.
      for (uint32_t L = B.Loop; L != None && !Flow.contains(L, Next);
           L = Flow.Loops[L].Parent) {
        auto Rank = [&](uint32_t Exit) {
          uint32_t Parent = Flow.Loops[L].Parent;
          return std::pair(Parent == None || Flow.contains(Parent, Exit),
                           Remaining[Exit]);
        };
        if (Exits[L] == None || Rank(Next) > Rank(Exits[L]))
          Exits[L] = Next;
      }
    }
    unsigned Depth = B.Loop == None ? 0 : Flow.Loops[B.Loop].Depth;
    Remaining[Index] = Longest + Work[Index] * loopWeight(Depth);
  }
}

/// Liveness along forward edges, for what scalar instructions pass to branches.
void Outlook::findFlags() {
  for (uint32_t Index = Flow.Blocks.size(); Index--;) {
    const ControlFlow::Block &B = Flow.Blocks[Index];
    SgprSet &Live = Flags[Index];
    for (uint32_t Next : {B.Fallthrough, B.Target})
      if (Next != None && Next > Index)
        Live |= Flags[Next];
    auto SgprsOf = [](ArrayRef<Operand> Operands) {
      SgprSet Set;
      for (Operand Op : Operands)
        for (unsigned Number : seq(Op.Value, Op.Value + Op.Width * Op.isSgpr()))
          if (Number < sreg::Null || Number == sreg::Scc)
            Set.set(Number);
      return Set;
    };
    for (const DecodedInst &I :
         reverse(ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin))) {
      SgprSet Defs = SgprsOf(I.Defs);
      bool Matters = I.Op->Class == OpClass::Branch || isFlagToVgpr(I) ||
                     (I.Op->Class == OpClass::Salu && (Live & Defs).any());
      Live &= ~Defs;
      if (Matters)
        Live |= SgprsOf(I.Srcs);
    }
  }
}

Outlook::State Outlook::stateAt(uint32_t Block,
                                const WaveValues &Values) const {
  State Key = {Block};
  for (uint32_t Number = 0; Number != sreg::Count; ++Number)
    if (Flags[Block][Number] && !Values.Sgprs[Number].Inexact)
      Key.insert(Key.end(), {Number, Values.Sgprs[Number].Bits});
  return Key;
}

Outlook::Rest Outlook::restInGraph(uint32_t From, uint32_t Next,
                                   uint32_t Loop) const {
  bool Leaves = Loop != None && !Flow.contains(Loop, Next);
  if (Next != None && Next <= From && Flow.Blocks[Next].Loop != None)
    Next = Exits[Flow.Blocks[Next].Loop];
  return {Next == None ? 0 : Remaining[Next], Leaves};
}

/// Returns whether the wave jumps at the end of \p Block, if that is decided.
std::optional<bool> Outlook::run(uint32_t Block, WaveValues &Values) {
  const ControlFlow::Block &B = Flow.Blocks[Block];
  StepsLeft -= B.End - B.Begin;
  Values.executeScalarPart(ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin));
  if (B.Target == None || B.Fallthrough == None)
    return B.Fallthrough == None;
  return Values.jumps(F.Insts[B.End - 1]);
}

/// Follows the edge from \p From to \p Next, within one iteration of its loop.
Outlook::Rest Outlook::follow(uint32_t From, uint32_t Next, WaveValues &Values,
                              unsigned Forks) {
  SaveAndRestore Registers(Values.Sgprs);
  uint32_t Loop = Flow.Blocks[From].Loop;
  double Weight = loopWeight(Loop == None ? 0 : Flow.Loops[Loop].Depth);
  // The states on the way, each with the work that was done before it.
  std::vector<std::pair<State, double>> Passed;
  double Done = 0;
  std::optional<Rest> End;
  while (!End) {
    if (Next == None || Next <= From || !Flow.contains(Loop, Next)) {
      End = restInGraph(From, Next, Loop);
      break;
    }
    State Key = stateAt(Next, Values);
    if (auto It = Known.find(Key); It != Known.end()) {
      End = It->second;
      break;
    }
    // A result that was cut short is not worth keeping.
    if (StepsLeft < 0 || Forks == MaxForks)
      return {Done + Remaining[Next]};
    Passed.emplace_back(std::move(Key), Done);
    From = Next;

    const ControlFlow::Block &B = Flow.Blocks[From];
    if (uint32_t Inner = B.Loop; Inner != Loop) {
      while (Flow.Loops[Inner].Parent != Loop)
        Inner = Flow.Loops[Inner].Parent;
      for (uint32_t Number = 0; Number != sreg::Count; ++Number)
        if (Written[Inner][Number])
          Values.Sgprs[Number] = {};
      Values.Sgprs[sreg::Scc] = {};
      Next = Exits[Inner];
      Done +=
          std::max(Remaining[From] - restInGraph(From, Next, Loop).Work, 0.0);
      continue;
    }
    Done += Weight * Work[From];
    if (std::optional<bool> Jumps = run(From, Values)) {
      Next = *Jumps ? B.Target : B.Fallthrough;
      continue;
    }
    Rest NotTaken = follow(From, B.Fallthrough, Values, Forks + 1),
         Taken = follow(From, B.Target, Values, Forks + 1);
    End = {std::max(Taken.Work, NotTaken.Work),
           Taken.LeavesLoop && NotTaken.LeavesLoop};
  }
  if (StepsLeft >= 0)
    for (auto &[Key, Before] : Passed)
      Known[std::move(Key)] = {Done - Before + End->Work, End->LeavesLoop};
  return {Done + End->Work, End->LeavesLoop};
}

Outlook::Choice Outlook::choose(uint32_t Block, WaveValues &Values) {
  std::optional<Choice> &Chosen = Choices[Block];
  if (Chosen)
    return *Chosen;
  auto Follow = [&](uint32_t Next) {
    StepsLeft = std::max<int64_t>(StepsLeft, 0) + StepsPerChoice;
    return follow(Block, Next, Values, /*Forks=*/0);
  };
  Rest NotTaken = Follow(Flow.Blocks[Block].Fallthrough),
       Taken = Follow(Flow.Blocks[Block].Target);
  bool MayLeave = Taken.LeavesLoop != NotTaken.LeavesLoop;
  Chosen = {MayLeave ? NotTaken.LeavesLoop : Taken.Work > NotTaken.Work,
            MayLeave};
  return *Chosen;
}

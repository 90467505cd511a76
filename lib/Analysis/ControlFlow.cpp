//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds blocks, loops and divergence, without recursion.
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

using namespace llvm;
using namespace tandem;

using Block = ControlFlow::Block;

static bool fallsThrough(const DecodedInst &I) {
  return !is_contained({OpRole::Jump, OpRole::SetPc, OpRole::End}, I.Op->Role);
}

static std::vector<Block> splitIntoBlocks(ArrayRef<DecodedInst> Insts) {
  std::vector<bool> IsLeader(Insts.size() + 1);
  IsLeader[0] = true;
  for (auto [Index, I] : enumerate(Insts)) {
    if (I.Target < Insts.size())
      IsLeader[I.Target] = true;
    if (I.Target < Insts.size() || !fallsThrough(I))
      IsLeader[Index + 1] = true;
  }

  std::vector<Block> Blocks;
  std::vector<uint32_t> BlockOf(Insts.size());
  for (uint32_t Index = 0; Index != Insts.size(); ++Index) {
    if (IsLeader[Index])
      Blocks.push_back({Index});
    Blocks.back().End = Index + 1;
    BlockOf[Index] = Blocks.size() - 1;
  }
  for (Block &B : Blocks) {
    const DecodedInst &Last = Insts[B.End - 1];
    if (Last.Target < Insts.size())
      B.Target = BlockOf[Last.Target];
    if (fallsThrough(Last) && B.End < Insts.size())
      B.Fallthrough = BlockOf[B.End];
  }
  return Blocks;
}

/// Also gives the times at which a depth-first search enters and leaves each
/// block.
void ControlFlow::orderBlocks(const std::vector<Block> &Layout,
                              std::vector<uint32_t> &Entered,
                              std::vector<uint32_t> &Left) {
  std::vector<uint32_t> In(Layout.size(), None), Out(Layout.size());
  std::vector<uint32_t> Stack = {0}, PostOrder;
  uint32_t Clock = In[0] = 0;
  while (!Stack.empty()) {
    const Block &B = Layout[Stack.back()];
    // The successor that is searched last comes first in the result.
    uint32_t Next =
        B.Target != None && In[B.Target] == None ? B.Target : B.Fallthrough;
    if (Next != None && In[Next] == None) {
      In[Next] = ++Clock;
      Stack.push_back(Next);
      continue;
    }
    Out[Stack.back()] = ++Clock;
    PostOrder.push_back(Stack.back());
    Stack.pop_back();
  }

  std::vector<uint32_t> Position(Layout.size());
  for (uint32_t Index : reverse(PostOrder)) {
    Position[Index] = Blocks.size();
    Blocks.push_back(Layout[Index]);
    Entered.push_back(In[Index]);
    Left.push_back(Out[Index]);
  }
  for (Block &B : Blocks)
    for (uint32_t *Successor : {&B.Fallthrough, &B.Target})
      if (*Successor != None)
        *Successor = Position[*Successor];
}

/// Havlak's method: inner loops first, each collapsed into its header. A
/// second entry into a loop is ignored.
void ControlFlow::findLoops(const std::vector<uint32_t> &Entered,
                            const std::vector<uint32_t> &Left) {
  std::vector<SmallVector<uint32_t, 2>> Predecessors(Blocks.size());
  for (auto [Index, B] : enumerate(Blocks))
    for (uint32_t Successor : {B.Fallthrough, B.Target})
      if (Successor != None)
        Predecessors[Successor].push_back(Index);

  std::vector<uint32_t> Leader(Blocks.size());
  std::iota(Leader.begin(), Leader.end(), 0);
  auto Find = [&](uint32_t Index) {
    while (Leader[Index] != Index)
      Index = Leader[Index] = Leader[Leader[Index]];
    return Index;
  };

  for (uint32_t Header = Blocks.size(); Header--;) {
    SmallVector<uint32_t> Work;
    auto AddPredecessors = [&](uint32_t Index) {
      for (uint32_t From : Predecessors[Index])
        if (Entered[From] >= Entered[Header] && Left[From] <= Left[Header])
          Work.push_back(From);
    };
    AddPredecessors(Header);
    if (Work.empty())
      continue;
    uint32_t Current = Blocks[Header].Loop = Loops.size();
    Loops.push_back({Header});
    while (!Work.empty()) {
      uint32_t Member = Find(Work.pop_back_val());
      if (Member == Header)
        continue;
      Leader[Member] = Header;
      if (Blocks[Member].Loop == None) {
        Blocks[Member].Loop = Current;
      } else {
        Loops[Blocks[Member].Loop].Parent = Current;
        Loops[Current].IsInnermost = false;
      }
      AddPredecessors(Member);
    }
  }

  for (Loop &L : reverse(Loops))
    if (L.Parent != None)
      L.Depth = Loops[L.Parent].Depth + 1;
  for (auto [Index, B] : enumerate(Blocks))
    if (B.Loop != None)
      Loops[B.Loop].Blocks.push_back(Index);
}

bool ControlFlow::contains(uint32_t LoopIndex, uint32_t BlockIndex) const {
  uint32_t Inner = BlockIndex == None ? None : Blocks[BlockIndex].Loop;
  while (Inner < LoopIndex)
    Inner = Loops[Inner].Parent;
  return Inner == LoopIndex;
}

static bool onlyEnds(const DecodedFunction &F, const Block &B) {
  return F.Insts[B.End - 1].Op->Role == OpRole::End &&
         all_of(seq(B.Begin, B.End), [&](uint32_t Index) {
           return F.Insts[Index].Op->Class >= OpClass::Salu &&
                  F.Insts[Index].Op->Class <= OpClass::Control;
         });
}

void ControlFlow::classifyBranches(const DecodedFunction &F) {
  uint32_t DivergentUntil = 0;
  for (auto [Index, B] : enumerate(Blocks)) {
    B.IsDivergent = Index < DivergentUntil;
    const Opcode &Last = *F.Insts[B.End - 1].Op;
    bool FallsOut = B.Loop != None && !contains(B.Loop, B.Fallthrough);
    bool JumpsOut = B.Loop != None && !contains(B.Loop, B.Target);
    B.Jumps = B.Fallthrough == None || B.Target <= Index ||
              (B.Target != None && FallsOut && !JumpsOut);
    if (Last.Role != OpRole::ExecJump || B.Target == None)
      continue;
    if (FallsOut || JumpsOut) {
      Loops[B.Loop].IsDivergent = true;
      continue;
    }
    // A skip to the end of the kernel is a bounds check, which whole waves
    // pass or fail but for the last.
    uint32_t Join = Last.Name.ends_with("execz") ? B.Target : B.Fallthrough;
    if (Join != None && Join > DivergentUntil && !onlyEnds(F, Blocks[Join]))
      DivergentUntil = Join;
  }
}

/// LLVM sums the operands of an atomic in a loop of this shape: it finds the
/// next bit of a copy of EXEC, and reads that lane.
static bool visitsLanes(ArrayRef<DecodedInst> Body) {
  auto Has = [&](StringRef Prefix) {
    return any_of(Body, [&](const DecodedInst &I) {
      return I.Op->Name.starts_with(Prefix);
    });
  };
  // The older name of s_ctz_i32, which LLVM keeps.
  return Has("s_ff1_i32") && Has("v_readlane_b32");
}

ControlFlow::ControlFlow(const DecodedFunction &F) {
  if (F.Insts.empty())
    return;
  std::vector<uint32_t> Entered, Left;
  orderBlocks(splitIntoBlocks(F.Insts), Entered, Left);
  findLoops(Entered, Left);
  classifyBranches(F);
  for (Loop &L : Loops) {
    const Block &B = Blocks[L.Header];
    L.VisitsLanes =
        B.Target == L.Header &&
        visitsLanes(ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin));
  }
}

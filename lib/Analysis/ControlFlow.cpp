//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds blocks, loops and divergence.
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"
#include "llvm/ADT/GenericCycleImpl.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace tandem;

using Block = ControlFlow::Block;

namespace {
/// A block as LLVM's graph algorithms see it.
struct CfgNode {
  SmallVector<CfgNode *, 2> Successors, Predecessors;
};

/// What GenericCycleInfo needs to know about the graph.
struct CfgContext {
  using BlockT = CfgNode;
  using FunctionT = std::vector<CfgNode>;
  static const void *print(const CfgNode *Node) { return Node; }
};

/// GenericCycleInfo searches the last successor first, and the post-order the
/// first. Both must search alike to agree on the header of an irreducible loop.
auto successors(CfgNode *Node) { return reverse(Node->Successors); }
ArrayRef<CfgNode *> predecessors(CfgNode *Node) { return Node->Predecessors; }
} // namespace

template <> struct llvm::GraphTraits<CfgNode *> {
  using NodeRef = CfgNode *;
  using ChildIteratorType = CfgNode **;
  static NodeRef getEntryNode(NodeRef Node) { return Node; }
  // NOLINTBEGIN(readability-identifier-naming): the names are LLVM's.
  static CfgNode **child_begin(NodeRef N) { return N->Successors.begin(); }
  static CfgNode **child_end(NodeRef N) { return N->Successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// The fallthrough is searched last, so that the order follows the layout.
static std::vector<CfgNode> buildGraph(ArrayRef<Block> Blocks) {
  std::vector<CfgNode> Nodes(Blocks.size());
  for (auto [B, Node] : zip_equal(Blocks, Nodes))
    for (uint32_t Successor : {B.Target, B.Fallthrough})
      if (Successor != ControlFlow::None) {
        Node.Successors.push_back(&Nodes[Successor]);
        Nodes[Successor].Predecessors.push_back(&Node);
      }
  return Nodes;
}

static std::vector<Block> splitIntoBlocks(ArrayRef<DecodedInst> Insts) {
  std::vector<bool> IsLeader(Insts.size() + 1);
  IsLeader[0] = true;
  for (auto [Index, I] : enumerate(Insts)) {
    if (I.Target < Insts.size())
      IsLeader[I.Target] = true;
    if (I.Target < Insts.size() || !I.fallsThrough())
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
    if (Last.fallsThrough() && B.End < Insts.size())
      B.Fallthrough = BlockOf[B.End];
  }
  return Blocks;
}

/// The reachable blocks of \p Layout in reverse post-order.
static std::vector<Block> orderBlocks(ArrayRef<Block> Layout) {
  std::vector<CfgNode> Nodes = buildGraph(Layout);
  std::vector<Block> Blocks;
  std::vector<uint32_t> Position(Layout.size());
  for (CfgNode *Node : ReversePostOrderTraversal<CfgNode *>(Nodes.data())) {
    Position[Node - Nodes.data()] = Blocks.size();
    Blocks.push_back(Layout[Node - Nodes.data()]);
  }
  for (Block &B : Blocks)
    for (uint32_t *Successor : {&B.Fallthrough, &B.Target})
      if (*Successor != ControlFlow::None)
        *Successor = Position[*Successor];
  return Blocks;
}

/// A cycle with several entries counts as one loop. Its header is the entry
/// that comes first in reverse post-order.
void ControlFlow::findLoops() {
  std::vector<CfgNode> Nodes = buildGraph(Blocks);
  GenericCycleInfo<CfgContext> Cycles;
  GenericCycleInfoCompute<CfgContext>(Cycles).run(Nodes.data());
  auto LoopOf = [&](const GenericCycle<CfgContext> *Cycle) {
    return Cycle ? Blocks[Cycle->getHeader() - Nodes.data()].Loop : None;
  };

  for (uint32_t Index = Blocks.size(); Index--;) {
    const auto *Cycle = Cycles.getCycle(&Nodes[Index]);
    if (Cycle && Cycle->getHeader() == &Nodes[Index]) {
      Blocks[Index].Loop = Loops.size();
      Loops.push_back(
          {Index, None, Cycle->getDepth(), !Cycle->getNumChildren()});
    }
  }
  for (auto [Index, B] : enumerate(Blocks)) {
    const auto *Cycle = Cycles.getCycle(&Nodes[Index]);
    if ((B.Loop = LoopOf(Cycle)) == None)
      continue;
    Loop &L = Loops[B.Loop];
    L.Parent = LoopOf(Cycle->getParentCycle());
    L.Blocks.push_back(Index);
    assert(L.Parent > B.Loop && "a loop must come before its parent");
    assert(L.Blocks.front() == L.Header && "the header must come first");
  }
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
    if (Last.Role != OpRole::ExecJump || B.Target == None)
      continue;
    if (FallsOut || JumpsOut) {
      Loops[B.Loop].IsDivergent = true;
      continue;
    }
    // A skip to the end of the kernel is a bounds check. It splits only the
    // wave at the edge of the data, so it does not count as divergence.
    uint32_t Join = Last.is(OpId::BranchExecZero) ? B.Target : B.Fallthrough;
    if (Join != None && Join > DivergentUntil && !onlyEnds(F, Blocks[Join]))
      DivergentUntil = Join;
  }
}

/// LLVM sums the operands of an atomic in a loop of this shape: it finds the
/// next bit of a copy of EXEC, and reads that lane.
static bool visitsLanes(ArrayRef<DecodedInst> Body) {
  auto Has = [&](OpId Id) {
    return any_of(Body, [&](const DecodedInst &I) { return I.Op->is(Id); });
  };
  return Has(OpId::ScalarFirstBit) && Has(OpId::ReadLane);
}

ControlFlow::ControlFlow(const DecodedFunction &F) {
  if (F.Insts.empty())
    return;
  Blocks = orderBlocks(splitIntoBlocks(F.Insts));
  findLoops();
  classifyBranches(F);
  for (const Block &B : Blocks)
    for (const DecodedInst &I :
         ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin)) {
      HasInvalidCode |= !I.IsValid;
      if (I.Op->Role == OpRole::Call || I.Callee != DecodedInst::NoIndex)
        Callees.push_back(I.Callee);
    }
  for (Loop &L : Loops) {
    const Block &B = Blocks[L.Header];
    L.VisitsLanes =
        B.Target == L.Header &&
        visitsLanes(ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin));
  }
}

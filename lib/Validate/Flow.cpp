//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Carries registers along the edges of a function, with a phi wherever they
/// may differ. Each lane follows a path of its own through the blocks, so this
/// is the same for divergent branches as for uniform ones.
//===----------------------------------------------------------------------===//

#include "Executor.h"
#include "llvm/CodeGen/MachineCycleAnalysis.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem::validate;

namespace {

class FlowBuilder {
public:
  FlowBuilder(const MachineFunction &MF, TargetFacts &Target,
              ArrayRef<const MachineBasicBlock *> Order, Version Side);

  ValueGraph build(const ExecRestores &Pinned) &&;

private:
  struct BlockState {
    /// In order. Index 0 is the caller and block n has index n + 1.
    SmallVector<unsigned, 2> Predecessors;
    /// Kept until the last successor that comes later has read it.
    std::unique_ptr<CellValues> Exit;
    unsigned Readers = 0;
    /// The cells and phis that wait for a back edge.
    std::vector<std::pair<unsigned, unsigned>> OpenPhis;
  };

  void surveyOperands();
  CellSet definedOnEntry(const MachineBasicBlock &MBB);
  CellValues enter(unsigned Index);
  void leave(unsigned Index, const CellValues &Exit);
  void bypassSplats(const MachineCycleInfo &Cycles);

  const MachineFunction &MF;
  TargetFacts &Target;
  ArrayRef<const MachineBasicBlock *> Order;
  Version Side;
  bool UsesHalves = false;
  /// A superset of the cells that change.
  CellSet Written;
  ValueGraph G;
  std::vector<unsigned> IndexOfNumber;
  std::vector<BlockState> Blocks;
  bool HasCycle = false;
};

} // namespace

void FlowBuilder::surveyOperands() {
  for (const MachineBasicBlock &MBB : MF) {
    for (const MachineInstr &MI : MBB.instrs()) {
      if (MI.isDebugInstr())
        continue;
      for (const MachineOperand &MO : MI.operands()) {
        if (MO.isRegMask())
          Written.set();
        if (!MO.isReg() || !MO.getReg())
          continue;
        Span S = Target.span(MO.getReg());
        UsesHalves |= S.Part != Span::Whole;
        if (MO.isDef())
          S.addTo(Written);
      }
    }
  }
  for (unsigned Cell = VccCell; Cell != NumCells; ++Cell)
    Written.set(Cell);
}

FlowBuilder::FlowBuilder(const MachineFunction &MF, TargetFacts &Target,
                         ArrayRef<const MachineBasicBlock *> Order,
                         Version Side)
    : MF(MF), Target(Target), Order(Order), Side(Side),
      IndexOfNumber(MF.getNumBlockIDs()), Blocks(Order.size() + 1) {
  surveyOperands();
  for (auto [Place, MBB] : enumerate(Order))
    IndexOfNumber[MBB->getNumber()] = Place + 1;
  Blocks[1].Predecessors.push_back(0);
  Blocks[0].Readers = 1;
  for (unsigned From = 1; From != Blocks.size(); ++From) {
    for (const MachineBasicBlock *Successor : Order[From - 1]->successors()) {
      unsigned To = IndexOfNumber[Successor->getNumber()];
      if (is_contained(Blocks[To].Predecessors, From))
        continue;
      Blocks[To].Predecessors.push_back(From);
      Blocks[From].Readers += To > From;
      HasCycle |= To <= From;
    }
  }
}

/// In the old version, a register that is not live into a block is undefined.
CellSet FlowBuilder::definedOnEntry(const MachineBasicBlock &MBB) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  if (Side == Version::After || !MRI.tracksLiveness())
    return CellSet().set();
  const TargetRegisterInfo *TRI = MRI.getTargetRegisterInfo();
  CellSet Live = Target.reserved() | Target.calleeSaved();
  for (const MachineBasicBlock::RegisterMaskPair &In : MBB.liveins()) {
    if (In.LaneMask.all()) {
      Target.span(In.PhysReg).addTo(Live);
      continue;
    }
    for (MCRegUnitMaskIterator Unit(In.PhysReg, TRI); Unit.isValid(); ++Unit)
      if (((*Unit).second & In.LaneMask).any())
        Target.span(*MCRegUnitRootIterator((*Unit).first, TRI)).addTo(Live);
  }
  return Live;
}

CellValues FlowBuilder::enter(unsigned Index) {
  BlockState &B = Blocks[Index];
  SmallVector<const CellValues *, 4> Known;
  for (unsigned From : B.Predecessors)
    if (From < Index)
      Known.push_back(Blocks[From].Exit.get());
  assert(!Known.empty() && "blocks must come in reverse post-order");
  bool HasBackEdge = Known.size() != B.Predecessors.size();

  CellSet Defined = definedOnEntry(*Order[Index - 1]);
  CellValues Entry;
  SmallVector<ValueRef, 4> Choices(B.Predecessors.size());
  for (unsigned Cell = 0; Cell != NumCells; ++Cell) {
    bool IsVector = Cell < FirstSgprCell;
    if (!Defined[Cell] || (IsVector && Cell % 2 && !UsesHalves))
      continue;
    Entry[Cell] = (*Known[0])[Cell];
    bool IsOpen = HasBackEdge && Written[Cell];
    if (!IsOpen && all_of(drop_begin(Known), [&](const CellValues *Other) {
          return (*Other)[Cell] == Entry[Cell];
        }))
      continue;
    for (size_t I = 0; I != Choices.size(); ++I)
      Choices[I] = I < Known.size() ? (*Known[I])[Cell] : ValueRef();
    // The key keeps scalar and vector phis apart: a scalar phi chooses by the
    // path of the wave, and a vector phi by the path of each lane.
    Entry[Cell] =
        G.add({ValueKind::Phi, IsVector, {Index - 1, 0, Cell}}, Choices);
    if (HasBackEdge)
      B.OpenPhis.emplace_back(Cell, Entry[Cell].node());
  }

  for (unsigned From : B.Predecessors)
    if (From < Index && --Blocks[From].Readers == 0)
      Blocks[From].Exit.reset();
  return Entry;
}

void FlowBuilder::leave(unsigned Index, const CellValues &Exit) {
  if (Blocks[Index].Readers)
    Blocks[Index].Exit = std::make_unique<CellValues>(Exit);
  for (const MachineBasicBlock *Successor : Order[Index - 1]->successors()) {
    const BlockState &To = Blocks[IndexOfNumber[Successor->getNumber()]];
    unsigned Edge = find(To.Predecessors, Index) - To.Predecessors.begin();
    for (auto [Cell, Phi] : To.OpenPhis)
      G.setOperand(Phi, Edge, Exit[Cell]);
  }
}

/// A lane that leaves a loop early keeps its copy of a scalar while the other
/// lanes go on to change the original.
void FlowBuilder::bypassSplats(const MachineCycleInfo &Cycles) {
  G.bypassSplats([&](unsigned Scalar, unsigned Splat, unsigned User) {
    if (!HasCycle || Splat == User)
      return false;
    const MachineCycle *Cycle = Cycles.getCycle(Order[Scalar]);
    while (Cycle && !Cycle->contains(Order[Splat]))
      Cycle = Cycle->getParentCycle();
    return Cycle && !Cycle->contains(Order[User]);
  });
}

ValueGraph FlowBuilder::build(const ExecRestores &Pinned) && {
  Blocks[0].Exit = std::make_unique<CellValues>();
  for (unsigned Cell = 0; Cell != NumCells; ++Cell)
    (*Blocks[0].Exit)[Cell] =
        G.leaf(EntryValue, Cell < FirstSgprCell ? Cell & ~1u : Cell);

  Executor Instructions(Target, Pinned, G, Side, UsesHalves);
  for (unsigned Index = 1; Index != Blocks.size(); ++Index) {
    G.beginBlock();
    leave(Index, Instructions.run(*Order[Index - 1], Index - 1, enter(Index)));
  }
  MachineCycleInfo Cycles;
  if (HasCycle)
    Cycles.compute(const_cast<MachineFunction &>(MF));
  G.removeTrivialChoices(any_of(Order, [&](const MachineBasicBlock *MBB) {
    const MachineCycle *Cycle = Cycles.getCycle(MBB);
    return Cycle && !Cycle->isReducible();
  }));
  bypassSplats(Cycles);
  G.mergeDuplicates();
  return std::move(G);
}

ValueGraph tandem::validate::buildGraph(
    const MachineFunction &MF, TargetFacts &Target, const ExecRestores &Pinned,
    ArrayRef<const MachineBasicBlock *> Order, Version Side) {
  return FlowBuilder(MF, Target, Order, Side).build(Pinned);
}

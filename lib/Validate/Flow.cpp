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

/// What one pass over the operands tells.
struct Survey {
  Survey(const MachineFunction &MF, Machine &Target);

  bool UsesHalves = false;
  /// A superset of the slots that change.
  SlotSet Written;
};

class FlowBuilder {
public:
  FlowBuilder(const MachineFunction &MF, Machine &Target,
              ArrayRef<const MachineBasicBlock *> Order, Version Side);

  Graph build(const CopiedRestores &Copied) &&;

private:
  struct Block {
    /// In order. Index 0 is the caller and block n has index n + 1.
    SmallVector<unsigned, 2> Predecessors;
    /// Kept until the last successor that comes later has read it.
    std::unique_ptr<State> Exit;
    unsigned Readers = 0;
    /// The slots and phis that wait for a back edge.
    std::vector<std::pair<unsigned, unsigned>> OpenPhis;
  };

  SlotSet definedOnEntry(const MachineBasicBlock &MBB);
  State enter(unsigned Index);
  void leave(unsigned Index, const State &Exit);
  void bypassSplats(const MachineCycleInfo &Cycles);

  const MachineFunction &MF;
  Machine &Target;
  ArrayRef<const MachineBasicBlock *> Order;
  Version Side;
  Survey Operands;
  Graph G;
  std::vector<unsigned> IndexOfNumber;
  std::vector<Block> Blocks;
  bool HasCycle = false;
};

} // namespace

Survey::Survey(const MachineFunction &MF, Machine &Target) {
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
  for (unsigned Slot = VccSlot; Slot != NumSlots; ++Slot)
    Written.set(Slot);
}

FlowBuilder::FlowBuilder(const MachineFunction &MF, Machine &Target,
                         ArrayRef<const MachineBasicBlock *> Order,
                         Version Side)
    : MF(MF), Target(Target), Order(Order), Side(Side), Operands(MF, Target),
      IndexOfNumber(MF.getNumBlockIDs()), Blocks(Order.size() + 1) {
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
SlotSet FlowBuilder::definedOnEntry(const MachineBasicBlock &MBB) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  if (Side == Version::After || !MRI.tracksLiveness())
    return SlotSet().set();
  const TargetRegisterInfo *TRI = MRI.getTargetRegisterInfo();
  SlotSet Live = Target.reserved() | Target.calleeSaved();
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

State FlowBuilder::enter(unsigned Index) {
  Block &B = Blocks[Index];
  SmallVector<const State *, 4> Known;
  for (unsigned From : B.Predecessors)
    if (From < Index)
      Known.push_back(Blocks[From].Exit.get());
  bool HasBackEdge = Known.size() != B.Predecessors.size();

  SlotSet Defined = definedOnEntry(*Order[Index - 1]);
  State Entry;
  SmallVector<Term, 4> Choices(B.Predecessors.size());
  for (unsigned Slot = 0; Slot != NumSlots; ++Slot) {
    bool IsVector = Slot < FirstSgprSlot;
    if (!Defined[Slot] || (IsVector && Slot % 2 && !Operands.UsesHalves))
      continue;
    Entry[Slot] = (*Known[0])[Slot];
    bool IsOpen = HasBackEdge && Operands.Written[Slot];
    if (!IsOpen && all_of(drop_begin(Known), [&](const State *Other) {
          return (*Other)[Slot] == Entry[Slot];
        }))
      continue;
    for (size_t I = 0; I != Choices.size(); ++I)
      Choices[I] = I < Known.size() ? (*Known[I])[Slot] : Term();
    // A scalar follows the wave's path, not the lane's, hence the key.
    Entry[Slot] =
        G.add({NodeKind::Phi, IsVector, {Index - 1, 0, Slot}}, Choices);
    if (HasBackEdge)
      B.OpenPhis.emplace_back(Slot, Entry[Slot].node());
  }

  for (unsigned From : B.Predecessors)
    if (From < Index && --Blocks[From].Readers == 0)
      Blocks[From].Exit.reset();
  return Entry;
}

void FlowBuilder::leave(unsigned Index, const State &Exit) {
  if (Blocks[Index].Readers)
    Blocks[Index].Exit = std::make_unique<State>(Exit);
  for (const MachineBasicBlock *Successor : Order[Index - 1]->successors()) {
    const Block &To = Blocks[IndexOfNumber[Successor->getNumber()]];
    unsigned Edge = find(To.Predecessors, Index) - To.Predecessors.begin();
    for (auto [Slot, Phi] : To.OpenPhis)
      G.setOperand(Phi, Edge, Exit[Slot]);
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

Graph FlowBuilder::build(const CopiedRestores &Copied) && {
  Blocks[0].Exit = std::make_unique<State>();
  for (unsigned Slot = 0; Slot != NumSlots; ++Slot)
    (*Blocks[0].Exit)[Slot] =
        G.leaf(EntryValue, Slot < FirstSgprSlot ? Slot & ~1u : Slot);

  Executor Instructions(Target, Copied, G, Side, Operands.UsesHalves);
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

Graph tandem::validate::buildGraph(const MachineFunction &MF, Machine &Target,
                                   const CopiedRestores &Copied,
                                   ArrayRef<const MachineBasicBlock *> Order,
                                   Version Side) {
  return FlowBuilder(MF, Target, Order, Side).build(Copied);
}

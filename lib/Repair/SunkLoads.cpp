//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Takes back loads that machine-sink moved past a barrier or a release fence.
///
/// machine-sink keeps a load above the stores of its block, but neither a fence
/// nor a barrier counts as a store. Past them, the load can read what another
/// wave wrote later. One pass notes where each instruction stands. After
/// machine-sink, another returns each load that crossed to that place, with the
/// instructions that compute its address. All other sinking stays.
//===----------------------------------------------------------------------===//

#include "MachineInstrs.h"
#include "Repair.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/AtomicOrdering.h"

using namespace llvm;
using namespace tandem;

/// Whether earlier loads must stay above \p MI. They may pass an acquire fence.
static bool holdsLoadsBack(const MachineInstr &MI) {
  if (!MI.hasUnmodeledSideEffects())
    return false;
  if (MI.isInlineAsm())
    return StringRef(MI.getOperand(InlineAsm::MIOp_AsmString).getSymbolName())
        .contains("s_barrier");
  if (opcodeOf(MI).is(OpId::Fence))
    return isReleaseOrStronger(AtomicOrdering(MI.getOperand(0).getImm())) &&
           MI.getOperand(1).getImm() != SyncScope::SingleThread;
  return opcodeOf(MI).is(OpId::Barrier, OpId::WaveBarrier);
}

namespace {

struct InstrPlace {
  MachineBasicBlock *Block;
  /// Counts up through the function.
  unsigned Index;
};

/// The function before machine-sink. Empty if it has no barrier or fence.
struct PlacesBeforeSinking {
  /// machine-sink deletes copies, and new branches and debug instructions can
  /// reuse their addresses. So those two kinds are never looked up.
  DenseMap<const MachineInstr *, InstrPlace> Places;
  /// The index of the last barrier or fence in each block that has one.
  DenseMap<const MachineBasicBlock *, unsigned> LastBarrier;

  const InstrPlace *placeOf(const MachineInstr &MI) const {
    auto It = Places.find(&MI);
    return It == Places.end() || MI.isDebugInstr() || MI.isTerminator()
               ? nullptr
               : &It->second;
  }
  /// Where \p MI came from, or null if it is still in its block.
  const InstrPlace *originOf(const MachineInstr &MI) const {
    const InstrPlace *From = placeOf(MI);
    return From && From->Block != MI.getParent() ? From : nullptr;
  }
};

} // namespace

void tandem::noteLoads(MachineFunction &MF, Repair &R) {
  PlacesBeforeSinking &Old = R.Notes->emplace<PlacesBeforeSinking>();
  if (none_of(MF, [](auto &MBB) { return any_of(MBB, holdsLoadsBack); }))
    return;
  unsigned Index = 0;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB) {
      Old.Places[&MI] = {&MBB, ++Index};
      if (holdsLoadsBack(MI))
        Old.LastBarrier[&MBB] = Index;
    }
}

/// A load sinks down the dominator tree, to the top of a block. machine-sink
/// itself checks the side paths, such as the arms of an `if` that it jumps.
static bool crossedBarrier(const MachineInstr &Load,
                           const PlacesBeforeSinking &Old,
                           const MachineDominatorTree &Dominators) {
  const InstrPlace &From = *Old.originOf(Load);
  assert(Dominators.dominates(From.Block, Load.getParent()) &&
         "machine-sink moved a load up");
  for (const MachineDomTreeNode *Node = Dominators[Load.getParent()]->getIDom();
       Node->getBlock() != From.Block; Node = Node->getIDom())
    if (Old.LastBarrier.contains(Node->getBlock()))
      return true;
  return Old.LastBarrier.lookup(From.Block) > From.Index;
}

/// Adds the sunk instructions whose results \p Returning would read too early.
static void addOperands(SetVector<MachineInstr *> &Returning,
                        const PlacesBeforeSinking &Old,
                        const MachineDominatorTree &Dominators,
                        const MachineRegisterInfo &MRI) {
  for (size_t I = 0; I != Returning.size(); ++I) {
    const MachineBasicBlock *Home = Old.originOf(*Returning[I])->Block;
    for (const MachineOperand &Use : Returning[I]->all_uses()) {
      if (!Use.getReg().isVirtual())
        continue;
      MRI.clearKillFlags(Use.getReg());
      for (MachineInstr &Def : MRI.def_instructions(Use.getReg()))
        if (Old.originOf(Def) &&
            !Dominators.properlyDominates(Def.getParent(), Home))
          Returning.insert(&Def);
    }
  }
}

/// Puts \p Returning among the instructions that stayed, in the old order.
static void moveBack(MachineBasicBlock &Home,
                     MutableArrayRef<MachineInstr *> Returning,
                     const PlacesBeforeSinking &Old) {
  sort(Returning, [&](const MachineInstr *A, const MachineInstr *B) {
    return Old.placeOf(*A)->Index < Old.placeOf(*B)->Index;
  });
  MachineBasicBlock::iterator At = Home.begin();
  for (MachineInstr *MI : Returning) {
    unsigned Index = Old.placeOf(*MI)->Index;
    At = std::find_if(At, Home.end(), [&](const MachineInstr &Other) {
      const InstrPlace *Was = Old.placeOf(Other);
      return Other.isTerminator() ||
             (Was && Was->Block == &Home && Was->Index > Index);
    });
    Home.splice(At, MI->getParent(), MI);
  }
}

void tandem::repairSunkLoads(MachineFunction &MF, Repair &R) {
  PlacesBeforeSinking Old = R.takeNotes<PlacesBeforeSinking>();
  if (Old.Places.empty())
    return;
  MachineDominatorTree Dominators(MF);
  SetVector<MachineInstr *> Returning;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (Old.originOf(MI) && accessesSharedMemory(MI) &&
          crossedBarrier(MI, Old, Dominators)) {
        R.report(MI, "moved a load back above the barrier or fence that LLVM "
                     "sank it past");
        Returning.insert(&MI);
      }
  addOperands(Returning, Old, Dominators, MF.getRegInfo());

  MapVector<MachineBasicBlock *, SmallVector<MachineInstr *>> ByHome;
  for (MachineInstr *MI : Returning)
    ByHome[Old.originOf(*MI)->Block].push_back(MI);
  for (auto &[Home, Instructions] : ByHome)
    moveBack(*Home, Instructions, Old);
}

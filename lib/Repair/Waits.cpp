//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Restores the waits of fences and atomics that si-insert-waitcnts deleted.
///
/// si-memory-legalizer asks for these as soft waits, and si-insert-waitcnts
/// drops each counter on which nothing is pending. It decides on its first
/// visit to a block, before it has seen what a loop's back edge brings. So a
/// wait in a loop, or after one, can be lost.
///
/// One pass notes the soft waits. After si-insert-waitcnts, another finds which
/// accesses can still be in flight at each of them, and waits for those alone.
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "SharedMemory.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// A set of counters. Two of them have the bits of their fields in s_waitcnt.
using Counters = unsigned;
static constexpr Counters Lgkmcnt = 0x03f0, Vmcnt = 0xfc00, Vscnt = 0x10000;
/// The operand of an s_waitcnt that waits for nothing.
static constexpr unsigned NoWait = 0xfff7;

/// The counters that \p MI, a soft or a real wait, brings to zero.
static Counters drainedBy(const MachineInstr &MI) {
  StringRef Name = opcodeName(MI);
  Name.consume_back("_soft");
  if (Name == "S_WAITCNT_VSCNT")
    return MI.getOperand(1).getImm() == 0 ? Vscnt : 0;
  if (Name != "S_WAITCNT")
    return 0;
  int64_t Fields = MI.getOperand(0).getImm();
  return (Fields & Lgkmcnt ? 0 : Lgkmcnt) | (Fields & Vmcnt ? 0 : Vmcnt);
}

/// The counters that track \p MI, if a fence has to wait for it.
static Counters raisedBy(const MachineInstr &MI) {
  if (!accessesSharedMemory(MI))
    return 0;
  StringRef Name = opcodeName(MI);
  if (Name.starts_with("DS_") || Name.starts_with("S_LOAD_") ||
      Name.starts_with("S_BUFFER_LOAD_"))
    return Lgkmcnt;
  Counters Vector = MI.mayStore() && !MI.getNumExplicitDefs() ? Vscnt : Vmcnt;
  StringRef Family = Name.split('_').first;
  if (Family == "FLAT")
    return Vector | Lgkmcnt;
  return is_contained<StringRef>({"GLOBAL", "BUFFER", "TBUFFER", "IMAGE"},
                                 Family)
             ? Vector
             : 0;
}

/// si-insert-waitcnts adds and deletes waits, but keeps every other
/// instruction. So a wait's place is the next such instruction.
static bool marksPlace(const MachineInstr &MI) {
  return !MI.isMetaInstruction() && !opcodeName(MI).starts_with("S_WAITCNT");
}

namespace {

struct SoftWaits {
  /// By the instruction that follows them.
  DenseMap<const MachineInstr *, Counters> Before;
  DenseMap<const MachineBasicBlock *, Counters> AtEnd;
  /// The register operand of s_waitcnt_vscnt.
  Register Null;
};

struct WaitNoter : MachineRepair {
  using MachineRepair::MachineRepair;

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<Notes<SoftWaits>>();
    Usage.setPreservesAll();
    MachineRepair::getAnalysisUsage(Usage);
  }
  void repair(MachineFunction &MF) override;
};

class WaitRepair : public MachineRepair {
public:
  using MachineRepair::MachineRepair;

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<Notes<SoftWaits>>();
    MachineRepair::getAnalysisUsage(Usage);
  }
  void repair(MachineFunction &MF) override;

private:
  using Position = MachineBasicBlock::instr_iterator;

  Counters walk(MachineBasicBlock &MBB, Counters Pending,
                function_ref<void(Position, Counters)> OnLost) const;
  void restore(MachineBasicBlock &MBB, Position At, Counters Lost);

  SoftWaits Asked;
};

} // namespace

static RegisterPass<Notes<SoftWaits>>
    WaitNotes("tandem-wait-notes", "Tandem: the waits that fences ask for",
              /*CFGOnly=*/false, /*is_analysis=*/true);

void WaitNoter::repair(MachineFunction &MF) {
  SoftWaits &Asked = getAnalysis<Notes<SoftWaits>>().start();
  for (MachineBasicBlock &MBB : MF) {
    Counters Wanted = 0;
    for (MachineInstr &MI : MBB.instrs()) {
      if (opcodeName(MI).ends_with("_soft")) {
        Wanted |= drainedBy(MI);
        if (drainedBy(MI) == Vscnt)
          Asked.Null = MI.getOperand(0).getReg();
      } else if (Wanted && marksPlace(MI)) {
        Asked.Before[&MI] = std::exchange(Wanted, 0);
      }
    }
    if (Wanted)
      Asked.AtEnd[&MBB] = Wanted;
  }
}

/// Returns what is pending at the block's end once the lost waits are back.
Counters WaitRepair::walk(MachineBasicBlock &MBB, Counters Pending,
                          function_ref<void(Position, Counters)> OnLost) const {
  auto Wait = [&](Position At, Counters Wanted) {
    if (Pending & Wanted)
      OnLost(At, Pending & Wanted);
    Pending &= ~Wanted;
  };
  for (MachineInstr &MI : MBB.instrs()) {
    Wait(MI.getIterator(), Asked.Before.lookup(&MI));
    // A callee waits for all but stores, on entry and before it returns.
    Pending = MI.isCall() ? Vscnt : (Pending & ~drainedBy(MI)) | raisedBy(MI);
  }
  Wait(MBB.instr_end(), Asked.AtEnd.lookup(&MBB));
  return Pending;
}

void WaitRepair::restore(MachineBasicBlock &MBB, Position At, Counters Lost) {
  const MachineFunction &MF = *MBB.getParent();
  static const unsigned Waitcnt = opcodeNamed(MF, "S_WAITCNT");
  static const unsigned WaitcntVscnt = opcodeNamed(MF, "S_WAITCNT_VSCNT");
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  DebugLoc Loc = MBB.findDebugLoc(At);

  MachineInstr *Wait = nullptr;
  if (Counters Fields = Lost & ~Vscnt) {
    for (Position It = At; It != MBB.instr_begin() && !marksPlace(*--It);)
      if (It->getOpcode() == Waitcnt)
        Wait = &*It;
    if (!Wait)
      Wait = BuildMI(MBB, At, Loc, TII.get(Waitcnt)).addImm(NoWait);
    Wait->getOperand(0).setImm(Wait->getOperand(0).getImm() & ~Fields);
  }
  if (Lost & Vscnt)
    Wait = BuildMI(MBB, At, Loc, TII.get(WaitcntVscnt))
               .addReg(Asked.Null, RegState::Undef)
               .addImm(0);
  assert(Wait && "no counter was lost");

  SmallVector<StringRef, 3> Names;
  for (auto [Counter, Name] :
       {std::pair(Vmcnt, "vmcnt"), {Lgkmcnt, "lgkmcnt"}, {Vscnt, "vscnt"}})
    if (Lost & Counter)
      Names.push_back(Name);
  report(*Wait, "restored a fence's wait for " + join(Names, " and ") +
                    " that LLVM deleted");
}

void WaitRepair::repair(MachineFunction &MF) {
  Asked = getAnalysis<Notes<SoftWaits>>().take();
  if (Asked.Before.empty() && Asked.AtEnd.empty())
    return;

  SmallVector<Counters> OnEntry(MF.getNumBlockIDs());
  // A caller's stores can still be in flight.
  if (!isEntryFunction(MF))
    OnEntry[MF.front().getNumber()] = Vscnt;
  SetVector<MachineBasicBlock *> Worklist;
  Worklist.insert_range(make_pointer_range(reverse(MF)));
  while (!Worklist.empty()) {
    MachineBasicBlock &MBB = *Worklist.pop_back_val();
    Counters Pending =
        walk(MBB, OnEntry[MBB.getNumber()], [](Position, Counters) {});
    for (MachineBasicBlock *Next : MBB.successors())
      if (Counters &Known = OnEntry[Next->getNumber()]; Pending & ~Known) {
        Known |= Pending;
        Worklist.insert(Next);
      }
  }
  for (MachineBasicBlock &MBB : MF)
    walk(MBB, OnEntry[MBB.getNumber()],
         [&](Position At, Counters Lost) { restore(MBB, At, Lost); });
}

Pass *tandem::createWaitNoter(char &ID) { return new WaitNoter(ID); }
Pass *tandem::createWaitRepair(char &ID) { return new WaitRepair(ID); }

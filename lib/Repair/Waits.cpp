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

#include "MachineInstrs.h"
#include "Repair.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

/// A set of counters. Two of them have the bits of their fields in s_waitcnt.
using Counters = unsigned;
static constexpr Counters Lgkmcnt = 0x03f0, Vmcnt = 0xfc00, Vscnt = 0x10000;
/// The operand of an s_waitcnt that waits for nothing.
static constexpr unsigned NoWait = 0xfff7;

/// The counters that \p MI, a soft or a real wait, brings to zero.
static Counters drainedBy(const MachineInstr &MI) {
  if (opcodeOf(MI).is(OpId::WaitcntStores))
    return MI.getOperand(1).getImm() == 0 ? Vscnt : 0;
  if (!opcodeOf(MI).is(OpId::Waitcnt))
    return 0;
  int64_t Fields = MI.getOperand(0).getImm();
  return (Fields & Lgkmcnt ? 0 : Lgkmcnt) | (Fields & Vmcnt ? 0 : Vmcnt);
}

/// The counters that track \p MI, if a fence has to wait for it.
static Counters raisedBy(const MachineInstr &MI) {
  const Opcode &Op = opcodeOf(MI);
  if (!accessesSharedMemory(MI) || Op.is(OpId::ScratchAccess))
    return 0;
  if (Op.Class == OpClass::Lds || Op.Class == OpClass::ScalarLoad)
    return Lgkmcnt;
  if (Op.Class != OpClass::VectorMemory)
    return 0;
  Counters Vector = MI.mayStore() && !MI.getNumExplicitDefs() ? Vscnt : Vmcnt;
  return Op.is(OpId::FlatAccess) ? Vector | Lgkmcnt : Vector;
}

/// si-insert-waitcnts adds and deletes waits, but keeps every other
/// instruction. So a wait's place is the next such instruction.
static bool marksPlace(const MachineInstr &MI) {
  return !MI.isMetaInstruction() && opcodeOf(MI).Class != OpClass::Wait;
}

namespace {

struct SoftWaits {
  /// By the instruction that follows them.
  DenseMap<const MachineInstr *, Counters> Before;
  DenseMap<const MachineBasicBlock *, Counters> AtEnd;
  /// The register operand of s_waitcnt_vscnt.
  Register Null;
};

} // namespace

using Position = MachineBasicBlock::instr_iterator;

void tandem::noteWaits(MachineFunction &MF, Repair &R) {
  SoftWaits &Asked = R.Notes->emplace<SoftWaits>();
  for (MachineBasicBlock &MBB : MF) {
    Counters Wanted = 0;
    for (MachineInstr &MI : MBB.instrs()) {
      if (hasForm(MI, OpId::Waitcnt, OpSuffix::Soft) ||
          hasForm(MI, OpId::WaitcntStores, OpSuffix::Soft)) {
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
static Counters walk(MachineBasicBlock &MBB, const SoftWaits &Asked,
                     Counters Pending,
                     function_ref<void(Position, Counters)> OnLost) {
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

static void restore(MachineBasicBlock &MBB, Position At, Counters Lost,
                    Register Null, Repair &R) {
  const MachineFunction &MF = *MBB.getParent();
  DebugLoc Loc = MBB.findDebugLoc(At);

  MachineInstr *Wait = nullptr;
  if (Counters Fields = Lost & ~Vscnt) {
    for (Position It = At; It != MBB.instr_begin() && !marksPlace(*--It);)
      if (hasForm(*It, OpId::Waitcnt))
        Wait = &*It;
    if (!Wait)
      Wait = BuildMI(MBB, At, Loc, descOf(MF, OpId::Waitcnt)).addImm(NoWait);
    Wait->getOperand(0).setImm(Wait->getOperand(0).getImm() & ~Fields);
  }
  if (Lost & Vscnt)
    Wait = BuildMI(MBB, At, Loc, descOf(MF, OpId::WaitcntStores))
               .addReg(Null, RegState::Undef)
               .addImm(0);
  assert(Wait && "no counter was lost");

  SmallVector<StringRef, 3> Names;
  for (auto [Counter, Name] :
       {std::pair(Vmcnt, "vmcnt"), {Lgkmcnt, "lgkmcnt"}, {Vscnt, "vscnt"}})
    if (Lost & Counter)
      Names.push_back(Name);
  R.report(*Wait, "restored a fence's wait for " + join(Names, " and ") +
                      " that LLVM deleted");
}

void tandem::repairWaits(MachineFunction &MF, Repair &R) {
  SoftWaits Asked = R.takeNotes<SoftWaits>();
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
        walk(MBB, Asked, OnEntry[MBB.getNumber()], [](Position, Counters) {});
    for (MachineBasicBlock *Next : MBB.successors())
      if (Counters &Known = OnEntry[Next->getNumber()]; Pending & ~Known) {
        Known |= Pending;
        Worklist.insert(Next);
      }
  }
  for (MachineBasicBlock &MBB : MF)
    walk(MBB, Asked, OnEntry[MBB.getNumber()], [&](Position At, Counters Lost) {
      restore(MBB, At, Lost, Asked.Null, R);
    });
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Proves that a function still computes the same after its instructions were
/// reordered, renamed, rewritten and paired.
//===----------------------------------------------------------------------===//

// Take these two versions of a block:
//
//   v2 = v_sub_f32 v0, v1        v5 = v_mov_b32 v0
//   store v2                     v3 = v_subrev_f32 v1, v5
//                                store v3
//
// 1. Each is executed with symbols for values (Flow, Executor). If v0 and v1
//    start as a and b, both give store(ADD_F32(a, -b)): registers and copies
//    leave no trace, and equal operations get one normal form (Identities).
// 2. The effects, here the store, must be the same and in the same order. Loads
//    must be the same, and see the same stores (MemoryState).
// 3. Their operands must be equal, which takes induction in loops (Matcher).
//
// The proof takes no hints from the pass that it checks.

#include "tandem/Validate/Validator.h"
#include "Encoding.h"
#include "Executor.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::validate;

char ValidationError::ID;

/// The blocks in layout order, each followed by its successors.
static std::vector<int> shapeOf(const MachineFunction &MF) {
  std::vector<int> Shape;
  for (const MachineBasicBlock &MBB : MF) {
    Shape.push_back(MBB.getNumber());
    Shape.push_back(MBB.succ_size());
    for (const MachineBasicBlock *Successor : MBB.successors())
      Shape.push_back(Successor->getNumber());
  }
  return Shape;
}

struct Validator::Recording {
  explicit Recording(const MachineFunction &MF);

  ValueGraph graphOf(const MachineFunction &MF, Version Side);
  std::string describeOld(unsigned Id) const;
  std::string describeNew(const MachineFunction &MF, const ValueNode &N) const;
  Error checkEffects(const MachineFunction &MF, const ValueGraph &After) const;

  TargetFacts Target;
  ExecRestores Pinned;
  std::vector<int> Shape;
  /// The numbers of the reachable blocks, in reverse post-order.
  std::vector<int> Order;
  /// If the old version fails checkOperands(), the new one need not pass it.
  bool WasWellFormed;
  ValueGraph Before;
};

Validator::Recording::Recording(const MachineFunction &MF)
    : Target(MF), Pinned(findExecRestores(MF, Target)), Shape(shapeOf(MF)),
      WasWellFormed(!errorToBool(checkOperands(MF, Target))) {
  if (MF.empty())
    return;
  for (const MachineBasicBlock *MBB :
       ReversePostOrderTraversal<const MachineFunction *>(&MF))
    Order.push_back(MBB->getNumber());
  Before = graphOf(MF, Version::Before);
}

ValueGraph Validator::Recording::graphOf(const MachineFunction &MF,
                                         Version Side) {
  std::vector<const MachineBasicBlock *> Blocks;
  for (int Number : Order)
    Blocks.push_back(MF.getBlockNumbered(Number));
  return buildGraph(MF, Target, Pinned, Blocks, Side);
}

std::string Validator::Recording::describeOld(unsigned Id) const {
  ValueOrigin From = Before[Id].From;
  std::string Block = "%bb." + std::to_string(Order[From.Block]);
  if (Before[Id].Kind == ValueKind::Phi)
    return (Target.cellName(From.Detail) + " on entry to " + Block).str();
  return (Target.opcodeName(From.Detail) + " (instruction " +
          Twine(From.Position) + " of " + Block + ")")
      .str();
}

std::string Validator::Recording::describeNew(const MachineFunction &MF,
                                              const ValueNode &N) const {
  const MachineBasicBlock *MBB = MF.getBlockNumbered(Order[N.From.Block]);
  return describe(*std::next(MBB->instr_begin(), N.From.Position));
}

Error Validator::Recording::checkEffects(const MachineFunction &MF,
                                         const ValueGraph &After) const {
  for (auto [Old, New] : zip_longest(Before.effects(), After.effects())) {
    if (Old && New && Before[*Old].Key == After[*New].Key &&
        Before[*Old].From.Block == After[*New].From.Block)
      continue;
    return make_error<ValidationError>(
        ValidationError::EffectOrder,
        "the next side effect should be " + (Old ? describeOld(*Old) : "none") +
            ", but is " + (New ? describeNew(MF, After[*New]) : "none"));
  }

  std::optional<Mismatch> Wrong = findMismatch(Before, After);
  if (!Wrong)
    return Error::success();
  if (Wrong->Kind != Mismatch::WrongOperand)
    return make_error<ValidationError>(
        ValidationError::EffectOrder,
        Wrong->Kind == Mismatch::MissingLoad
            ? "no load equals the original " + describeOld(Wrong->At)
            : describeNew(MF, After[Wrong->At]) + " equals no original load");
  std::string Message =
      describeNew(MF, After[Wrong->At]) + " may see another value";
  if (Before[Wrong->Cause].Kind != ValueKind::Effect)
    Message += "; nothing equals the original " + describeOld(Wrong->Cause);
  return make_error<ValidationError>(ValidationError::Dataflow, Message);
}

Validator::Validator(const MachineFunction &Before)
    : Recorded(std::make_unique<Recording>(Before)) {}

Validator::~Validator() = default;

/// A wave that waited for others at a raised priority could starve them. So the
/// priority must be 0 again before any barrier, branch or the end of its block.
static Error checkPriority(const MachineFunction &MF, TargetFacts &Target) {
  for (const MachineBasicBlock &MBB : MF) {
    const MachineInstr *Raise = nullptr;
    for (const MachineInstr &MI : MBB.instrs()) {
      if (Target.is(MI, Trait::SetsPriority))
        Raise = MI.getOperand(0).getImm() ? &MI : nullptr;
      else if (Raise && (MI.isTerminator() || MI.hasUnmodeledSideEffects()))
        break;
    }
    if (Raise)
      return make_error<ValidationError>(ValidationError::EffectOrder,
                                         describe(*Raise) +
                                             " is not undone in time");
  }
  return Error::success();
}

Error Validator::check(const MachineFunction &After) const {
  if (shapeOf(After) != Recorded->Shape)
    return make_error<ValidationError>(ValidationError::ControlFlow,
                                       "the blocks or edges have changed");
  if (After.empty())
    return Error::success();
  if (Recorded->WasWellFormed)
    if (Error Fault = checkOperands(After, Recorded->Target))
      return Fault;
  if (Error Fault = Recorded->checkEffects(
          After, Recorded->graphOf(After, Version::After)))
    return Fault;
  if (Recorded->Target.hasDefaultPriority())
    if (Error Fault = checkPriority(After, Recorded->Target))
      return Fault;
  return checkPairs(After, Recorded->Target);
}

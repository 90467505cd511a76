//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Proves that a function still computes the same after its instructions were
/// reordered, renamed, rewritten and paired.
//===----------------------------------------------------------------------===//

// The proof takes no hints from the pass that it checks. It has three steps.
//
// 1. Each version is executed symbolically, on its own, into a graph of values
//    (Flow, Executor, Registers). Registers, copies, pairs and the order of
//    pure instructions leave no trace, and equal operations get one normal form
//    (Identities). What remains is the list of effects of each block: memory
//    accesses, writes to EXEC and MODE, calls, branches and the like.
// 2. The lists of effects must be the same.
// 3. Each old value is given the set of new values that equal it (Matcher). An
//    undefined value equals anything. Every operand of a new effect must be in
//    the set of the old effect's operand.
//
// Then both versions do the same things in the same order to the same values.
// Encoding checks that the new instructions can be emitted as they stand.

#include "tandem/Validate/Validator.h"
#include "Encoding.h"
#include "Executor.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineFunction.h"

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

  Graph graphOf(const MachineFunction &MF, Version Side);
  std::string describeOld(unsigned Id) const;
  std::string describeNew(const MachineFunction &MF, const Node &N) const;
  Error checkEffects(const MachineFunction &MF, const Graph &After) const;

  Machine Target;
  CopiedRestores Copied;
  std::vector<int> Shape;
  /// The numbers of the reachable blocks, in reverse post-order.
  std::vector<int> Order;
  /// LLVM's own faults are not held against the new version.
  bool WasWellFormed;
  Graph Before;
};

Validator::Recording::Recording(const MachineFunction &MF)
    : Target(MF), Copied(findCopiedRestores(MF, Target)), Shape(shapeOf(MF)),
      WasWellFormed(!errorToBool(checkOperands(MF, Target))) {
  if (MF.empty())
    return;
  for (const MachineBasicBlock *MBB :
       ReversePostOrderTraversal<const MachineFunction *>(&MF))
    Order.push_back(MBB->getNumber());
  Before = graphOf(MF, Version::Before);
}

Graph Validator::Recording::graphOf(const MachineFunction &MF, Version Side) {
  std::vector<const MachineBasicBlock *> Blocks;
  for (int Number : Order)
    Blocks.push_back(MF.getBlockNumbered(Number));
  return buildGraph(MF, Target, Copied, Blocks, Side);
}

std::string Validator::Recording::describeOld(unsigned Id) const {
  Origin From = Before[Id].From;
  std::string Block = "%bb." + std::to_string(Order[From.Block]);
  if (Before[Id].Kind == NodeKind::Phi)
    return (Target.slotName(From.Detail) + " on entry to " + Block).str();
  return (Target.opcodeName(From.Detail) + " (instruction " +
          Twine(From.Position) + " of " + Block + ")")
      .str();
}

std::string Validator::Recording::describeNew(const MachineFunction &MF,
                                              const Node &N) const {
  const MachineBasicBlock *MBB = MF.getBlockNumbered(Order[N.From.Block]);
  return describe(*std::next(MBB->instr_begin(), N.From.Position));
}

Error Validator::Recording::checkEffects(const MachineFunction &MF,
                                         const Graph &After) const {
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
  std::string Message = describeNew(MF, After[After.effects()[Wrong->Effect]]) +
                        " may see another value";
  if (Before[Wrong->Cause].Kind != NodeKind::Effect)
    Message += "; nothing equals the original " + describeOld(Wrong->Cause);
  return make_error<ValidationError>(ValidationError::Dataflow, Message);
}

Validator::Validator(const MachineFunction &Before)
    : Recorded(std::make_unique<Recording>(Before)) {}

Validator::~Validator() = default;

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
  return checkPairs(After, Recorded->Target);
}

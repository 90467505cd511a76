//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which loads may move, and how far. It goes by address spaces and by the
/// alias scopes that LLVM derives from `restrict`.
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

/// Whether \p MI is a load or a store that orders nothing around it.
static bool isUnordered(const MachineInstr &MI) {
  return MI.mayLoad() != MI.mayStore() && !MI.hasOrderedMemoryRef() &&
         none_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::isAtomic));
}

namespace {

/// The scopes of an inlined function's `restrict` pointers hold within one
/// call. Tail duplication can bring two calls, from two trips of a loop, into
/// one block. So only the scopes that hold throughout the function count.
class LastingScopes {
public:
  explicit LastingScopes(const Function &F) {
    for (const BasicBlock &BB : drop_begin(F))
      for (const Instruction &I : BB)
        if (auto *Start = dyn_cast<NoAliasScopeDeclInst>(&I))
          Passing.insert_range(Start->getScopeList()->operands());
  }

  /// Whether \p A is known to stay out of the scopes of \p B.
  bool avoids(const MachineMemOperand &A, const MachineMemOperand &B) {
    MDNode *Avoided = A.getAAInfo().NoAlias;
    if (!Avoided)
      return false;
    MDNode *&Lasting = Filtered[Avoided];
    if (!Lasting) {
      SmallVector<Metadata *> Scopes(Avoided->operands());
      erase_if(Scopes, [&](Metadata *S) { return Passing.contains(S); });
      Lasting = MDNode::get(Avoided->getContext(), Scopes);
    }
    return !ScopedNoAliasAAResult::mayAliasInScopes(B.getAAInfo().Scope,
                                                    Lasting);
  }

private:
  SmallPtrSet<Metadata *, 16> Passing;
  DenseMap<MDNode *, MDNode *> Filtered;
};

} // namespace

static bool mayOverwrite(const MachineMemOperand &Store,
                         const MachineMemOperand &Load, LastingScopes &Scopes) {
  unsigned Written = Store.getAddrSpace(), Read = Load.getAddrSpace();
  // LLVM's isConstantAddressSpace() also holds for buffers, which stores reach.
  if (Load.isInvariant() || Read == AMDGPUAS::CONSTANT_ADDRESS)
    return false;
  auto IsApart = [](unsigned Own, unsigned Other) {
    return (Own == AMDGPUAS::LOCAL_ADDRESS ||
            Own == AMDGPUAS::PRIVATE_ADDRESS) &&
           Other != Own && Other != AMDGPUAS::FLAT_ADDRESS;
  };
  return !IsApart(Written, Read) && !IsApart(Read, Written) &&
         !Scopes.avoids(Load, Store) && !Scopes.avoids(Store, Load);
}

namespace {

/// The accesses of a block so far that a load may have to stay behind.
class EarlierAccesses {
public:
  void addOrdered(NodeId Id) {
    LastOrdered = Id;
    Stores.clear();
  }

  void addStore(NodeId Id, const MachineInstr &MI) {
    for (const MachineMemOperand *Access : MI.memoperands())
      Stores[{Access->getAddrSpace(), Access->getAAInfo()}] = {Id, Access};
    if (Stores.size() > MaxKinds)
      addOrdered(Id);
  }

  NodeId lastInTheWayOf(const MachineInstr &Load, LastingScopes &Scopes) const {
    std::optional<NodeId> Last = LastOrdered;
    for (auto [Id, Store] : make_second_range(Stores))
      for (const MachineMemOperand *Access : Load.memoperands())
        if (Last < Id && mayOverwrite(*Store, *Access, Scopes))
          Last = Id;
    return Last.value_or(NoIndex);
  }

private:
  static constexpr size_t MaxKinds = 64;

  std::optional<NodeId> LastOrdered;
  /// The last of each kind, which keeps a long block's time linear.
  MapVector<std::pair<unsigned, AAMDNodes>,
            std::pair<NodeId, const MachineMemOperand *>>
      Stores;
};

} // namespace

/// Whether the author has told LLVM's scheduler how to interleave \p B.
static bool hasAuthorsSchedule(const Program &P, const Block &B) {
  return any_of(B.Steps, [&](Step At) {
    const Node &N = P.Nodes[At.Id];
    return N.IsBarrier &&
           (N.Op->Name == "sched_group_barrier" || N.Op->Name == "iglp_opt");
  });
}

void tandem::findMovableLoads(LiftedFunction &F) {
  LastingScopes Scopes(F.Blocks[0]->getParent()->getFunction());
  for (const Block &B : F.P.Blocks) {
    if (hasAuthorsSchedule(F.P, B))
      continue;
    EarlierAccesses Earlier;
    for (Step At : B.Steps) {
      Node &N = F.P.Nodes[At.Id];
      const MachineInstr &MI = *F.Instrs[N.Origin];
      if (!MI.mayLoadOrStore() && !N.IsBarrier)
        continue;
      if (N.IsBarrier || !isUnordered(MI) || MI.mayLoad() != N.isLoad()) {
        Earlier.addOrdered(At.Id);
      } else if (MI.mayStore()) {
        Earlier.addStore(At.Id, MI);
      } else {
        N.IsMovableLoad = true;
        N.StaysBehind = Earlier.lastInTheWayOf(MI, Scopes);
      }
    }
  }
}

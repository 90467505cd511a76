//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Lanes that skip an `if` come back on where EXEC is restored. Usually that is
/// the start of the block to which the skip branch leads, and liveness along
/// the edges describes them. But tail duplication copies that block into the
/// end of the `if`, and no edge takes the lanes to the copy. So around such a
/// restore, every live value keeps its register.
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

namespace {

struct Restore {
  uint32_t BlockIndex, Place;
  /// The other writes to EXEC since its mask was saved.
  std::vector<NodeId> Between;
  /// Its block has written VGPRs that the lanes which come back have missed.
  bool IsLate;
  /// It only ends whole-wave mode.
  bool Narrows = false;
};

class RestoreFinder {
public:
  explicit RestoreFinder(LiftedFunction &F)
      : F(F), P(F.P), Preds(P.Blocks.size()) {
    for (auto [Index, B] : enumerate(P.Blocks))
      for (uint32_t Succ : B.Succs)
        Preds[Succ].push_back(Index);
  }

  void run();

private:
  StringRef nameOf(const Node &N) const {
    const MachineInstr &MI = *F.Instrs[N.Origin];
    return MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
  }
  std::optional<uint32_t> maskOf(const Node &N, bool IsCopy) const;
  void findRestores();
  void noteOrigin(unsigned Index, NodeId Writer);
  void traceMask(unsigned Index);
  VgprSet liveAt(const Restore &R) const;

  LiftedFunction &F;
  Program &P;
  std::vector<SmallVector<uint32_t, 2>> Preds;
  std::vector<Restore> Restores;
  /// Restores whose masks may have one origin are copies of each other.
  IntEqClasses Copies;
  std::map<std::array<uint32_t, 3>, unsigned> FirstWithOrigin;
};

} // namespace

/// The SGPR from which \p N restores EXEC, or which it copies.
std::optional<uint32_t> RestoreFinder::maskOf(const Node &N,
                                              bool IsCopy) const {
  StringRef Name = nameOf(N);
  if (Name.starts_with("S_MOV_B") ||
      (!IsCopy &&
       (Name.starts_with("S_OR_") || Name.starts_with("S_ANDN2_SAVEEXEC"))))
    for (Operand O : N.Srcs)
      if (O.isSgpr() && O.Value < sreg::ExecLo)
        return O.Value;
  return std::nullopt;
}

void RestoreFinder::findRestores() {
  for (auto [Index, B] : enumerate(P.Blocks)) {
    bool IsLate = false;
    for (auto [Place, At] : enumerate(B.Steps)) {
      const Node &N = P.Nodes[At.Id];
      if (N.writesExec() && maskOf(N, /*IsCopy=*/false))
        Restores.push_back({uint32_t(Index), uint32_t(Place), {}, IsLate});
      if (!N.IsMarker)
        forEachVgpr(N.Defs, [&](VgprId S) { IsLate |= P.Usable.test(S); });
    }
  }
}

void RestoreFinder::noteOrigin(unsigned Index, NodeId Writer) {
  const Node &N = P.Nodes[Writer];
  std::array<uint32_t, 3> Origin = {Writer, 0, 0};
  // A spilled mask is reloaded in each copy, from one lane of one VGPR.
  if (nameOf(N).starts_with("V_READLANE"))
    Origin = {NoIndex, N.Srcs[0].Value, N.Srcs[1].Value};
  Copies.join(Index, FirstWithOrigin.try_emplace(Origin, Index).first->second);
  Restores[Index].Narrows |= nameOf(N).contains("SAVEEXEC") &&
                             is_contained(N.Srcs, Operand::constant(~0U));
}

void RestoreFinder::traceMask(unsigned Index) {
  Restore &R = Restores[Index];
  struct ReadyList {
    uint32_t BlockIndex, End, Mask;
  };
  const Node &Restoring = P.Nodes[P.Blocks[R.BlockIndex].Steps[R.Place].Id];
  SmallVector<ReadyList> Pending = {
      {R.BlockIndex, R.Place, *maskOf(Restoring, /*IsCopy=*/false)}};
  DenseSet<std::pair<uint32_t, uint32_t>> Seen;
  DenseSet<NodeId> Followed;
  while (!Pending.empty()) {
    auto [BlockIndex, End, Mask] = Pending.pop_back_val();
    bool IsFound = false;
    while (End && !IsFound) {
      NodeId Id = P.Blocks[BlockIndex].Steps[--End].Id;
      const Node &N = P.Nodes[Id];
      if (N.IsBarrier && N.writesExec())
        R.Between.push_back(Id);
      if (!overlaps(N.Defs, Operand::sgpr(Mask)))
        continue;
      if (std::optional<uint32_t> Source = maskOf(N, /*IsCopy=*/true);
          Source && overlaps(N.Defs[0], Operand::sgpr(Mask))) {
        Mask = *Source + Mask - N.Defs[0].Value;
        continue;
      }
      noteOrigin(Index, Id);
      IsFound = true;
      // A loop gathers the lanes that leave it, perhaps in several places.
      if (nameOf(N).starts_with("S_OR_B") && Followed.insert(Id).second)
        for (Operand O : N.Srcs)
          if (O.isSgpr() && O.Value < sreg::ExecLo)
            Pending.push_back({BlockIndex, End, O.Value});
    }
    if (!IsFound)
      for (uint32_t Pred : Preds[BlockIndex])
        if (Seen.insert({Pred, Mask}).second)
          Pending.push_back(
              {Pred, uint32_t(P.Blocks[Pred].Steps.size()), Mask});
  }
}

VgprSet RestoreFinder::liveAt(const Restore &R) const {
  const Block &B = P.Blocks[R.BlockIndex];
  VgprSet Live;
  for (VgprId S : B.LiveOut)
    Live.set(S);
  for (Step At : reverse(drop_begin(B.Steps, R.Place)))
    stepBackward(P.Nodes[At.Id], Live);
  return Live;
}

void RestoreFinder::run() {
  findRestores();
  Copies.grow(Restores.size());
  for (unsigned Index = 0; Index != Restores.size(); ++Index)
    traceMask(Index);

  std::vector<unsigned> NumCopies(Restores.size());
  for (unsigned Index = 0; Index != Restores.size(); ++Index)
    ++NumCopies[Copies.findLeader(Index)];
  SmallVector<unsigned> Hidden;
  for (auto [Index, R] : enumerate(Restores))
    if (NumCopies[Copies.findLeader(Index)] > 1 || (R.IsLate && !R.Narrows))
      Hidden.push_back(Index);
  if (Hidden.empty())
    return;

  computeLiveness(P);
  DenseMap<unsigned, VgprSet> LiveByClass;
  for (unsigned Index : Hidden)
    LiveByClass[Copies.findLeader(Index)] |= liveAt(Restores[Index]);
  std::map<NodeId, VgprSet> Kept;
  for (unsigned Index : Hidden) {
    const Restore &R = Restores[Index];
    const VgprSet &Live = LiveByClass[Copies.findLeader(Index)];
    Kept[P.Blocks[R.BlockIndex].Steps[R.Place].Id] |= Live;
    // With no copy that an edge leads to, only this ties the two sides.
    if (NumCopies[Copies.findLeader(Index)] == 1)
      for (NodeId Id : R.Between)
        Kept[Id] |= Live;
  }
  for (auto &[Id, Live] : Kept) {
    Node &N = P.Nodes[Id];
    N.IsPinned = true;
    Live.forEach([&](VgprId S) { N.Srcs.push_back(Operand::vgpr(S)); });
  }
}

void tandem::pinAtExecRestores(LiftedFunction &F) { RestoreFinder(F).run(); }

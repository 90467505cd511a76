//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the EXEC restores at which VGPRs must not be renamed.
///
/// Lanes that skip an `if` come back on where EXEC is restored. Usually that is
/// the start of the block to which the skip branch leads, so liveness along
/// that edge describes their registers. But tail duplication can copy the
/// restore into the end of the `if`:
///
///   s_and_saveexec_b32 s0, vcc_lo
///   s_cbranch_execz bb.2
///   bb.1: v_mov_b32 v1, 1.0 ; s_or_b32 exec_lo, exec_lo, s0 ; ... reads v1
///   bb.2: s_or_b32 exec_lo, exec_lo, s0 ; ... reads v1
///
/// The read in bb.1 sees the old v1 in the lanes that were off, though no edge
/// brings that value there. So both values must stay in v1.
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;
using namespace tandem;

namespace {

struct Restore {
  uint32_t BlockIndex, Place;
  /// The other writes to EXEC since its mask was saved.
  std::vector<NodeId> Between;
  /// Its block writes VGPRs before it, while the returning lanes are still off.
  bool IsLate;
  /// It ends whole-wave mode, so it turns no lane on.
  bool EndsWholeWave = false;
};

class RestoreFinder {
public:
  explicit RestoreFinder(Program &P) : P(P), Preds(P.Blocks.size()) {
    for (auto [Index, B] : enumerate(P.Blocks))
      for (uint32_t Succ : B.Succs)
        Preds[Succ].push_back(Index);
  }

  void run();

private:
  void findRestores();
  void noteOrigin(unsigned Index, NodeId Writer);
  void traceMask(unsigned Index);
  VgprSet liveAt(const Restore &R) const;

  Program &P;
  std::vector<SmallVector<uint32_t, 2>> Preds;
  std::vector<Restore> Restores;
  /// Restores whose masks may have one origin are copies of each other.
  IntEqClasses Copies;
  std::map<std::array<uint32_t, 3>, unsigned> FirstWithOrigin;
};

} // namespace

void RestoreFinder::findRestores() {
  for (auto [Index, B] : enumerate(P.Blocks)) {
    bool IsLate = false;
    for (auto [Place, At] : enumerate(B.Steps)) {
      const Node &N = P.Nodes[At.Id];
      if (classifyExecWrite(N) == ExecWrite::Restores)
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
  if (N.Op->is(OpId::ReadLane))
    Origin = {NoIndex, N.Srcs[0].Value, N.Srcs[1].Value};
  Copies.join(Index, FirstWithOrigin.try_emplace(Origin, Index).first->second);
  Restores[Index].EndsWholeWave |= classifyExecWrite(N) == ExecWrite::WholeWave;
}

/// Walks back from a restore, through copies, to whatever saved its mask.
void RestoreFinder::traceMask(unsigned Index) {
  Restore &R = Restores[Index];
  struct Search {
    uint32_t BlockIndex, End, Mask;
  };
  const Node &Restoring = P.Nodes[P.Blocks[R.BlockIndex].Steps[R.Place].Id];
  SmallVector<Search> Pending = {
      {R.BlockIndex, R.Place, *savedMaskOf(Restoring)}};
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
      if (std::optional<uint32_t> Source = savedMaskOf(N);
          Source && N.Op->is(OpId::ScalarMov32, OpId::ScalarMov64) &&
          overlaps(N.Defs[0], Operand::sgpr(Mask))) {
        Mask = *Source + Mask - N.Defs[0].Value;
        continue;
      }
      noteOrigin(Index, Id);
      IsFound = true;
      // A loop collects the lanes that leave it with s_or, perhaps at several
      // exits, so both sources are masks too.
      if (N.Op->is(OpId::ScalarOr) && Followed.insert(Id).second)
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
    if (NumCopies[Copies.findLeader(Index)] > 1 ||
        (R.IsLate && !R.EndsWholeWave))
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
    // No other copy is pinned on the path of the lanes that skipped, so pin
    // their values where they were turned off.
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

void tandem::pinAtExecRestores(Program &P) { RestoreFinder(P).run(); }

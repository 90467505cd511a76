//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Dependences through registers and memory.
///
/// Under LoadOrder::Kept, memory accesses keep their order. A reader of a
/// loaded value also stays behind the last load that was ahead of it, or its
/// wait would stop the two loads from overlapping.
//===----------------------------------------------------------------------===//

#include "DependenceGraph.h"
#include "tandem/IR/Costs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace tandem;

template <typename Fn>
static void forEachRegister(ArrayRef<Operand> Operands, Fn Visit) {
  for (const Operand &O : Operands) {
    if (!O.isReg() || (O.isSgpr() && O.Value == sreg::Null))
      continue;
    uint32_t First = O.Value + (O.isVgpr() ? uint32_t(sreg::Count) : 0);
    for (unsigned I = 0; I != O.Width; ++I)
      Visit(First + I);
  }
}

static bool takesUsableVgpr(const Program &P, uint32_t Register) {
  return Register >= sreg::Count && addsPressure(P, Register - sreg::Count);
}

uint32_t DependenceGraph::valueIn(uint32_t Register) {
  if (CurrentValue[Register] == NoIndex) {
    TouchedRegisters.push_back(Register);
    CurrentValue[Register] = Values.size();
    Values.push_back({NoIndex, 0, false, takesUsableVgpr(P, Register)});
  }
  return CurrentValue[Register];
}

void DependenceGraph::addEdge(uint32_t From, uint32_t To, unsigned Latency,
                              bool IsAnti) {
  if (From == NoIndex || From == To)
    return;
  assert(From < To && "edges must point forward");
  uint32_t &Latest = LatestEdge[From];
  if (Latest != NoIndex && EdgesByTarget[Latest].To == To) {
    Edge &E = EdgesByTarget[Latest];
    E.Latency = std::max<unsigned>(E.Latency, Latency);
    E.IsAnti &= IsAnti;
    return;
  }
  Latest = EdgesByTarget.size();
  EdgesByTarget.push_back({From, To, uint16_t(Latency), IsAnti});
  ++Clusters[To].NumPreds;
}

void DependenceGraph::addRead(uint32_t U, uint32_t Register) {
  uint32_t Index = valueIn(Register);
  Value &V = Values[Index];
  if (V.LastRead != NoIndex && Reads[V.LastRead].Reader == U)
    return;
  addEdge(V.Writer, U, V.Latency, /*IsAnti=*/false);
  if (V.IsLoaded)
    addEdge(LastLoad, U, 0, /*IsAnti=*/false);
  Reads.push_back({Index, U, V.LastRead});
  V.LastRead = Reads.size() - 1;
  ++V.NumReads;
}

void DependenceGraph::addWrite(uint32_t U, uint32_t Register,
                               const Value &Written) {
  const Value &Old = Values[valueIn(Register)];
  // Overwriting a load that nobody has read waits for that load.
  addEdge(Old.Writer, U, Old.IsLoaded && !Old.NumReads ? Old.Latency : 0,
          /*IsAnti=*/false);
  for (uint32_t R = Old.LastRead; R != NoIndex; R = Reads[R].Previous)
    addEdge(Reads[R].Reader, U, 0, /*IsAnti=*/true);
  CurrentValue[Register] = Values.size();
  Values.push_back(Written);
  Values.back().AddsPressure = takesUsableVgpr(P, Register);
}

void DependenceGraph::addAccess(uint32_t U, NodeId Id) {
  const Node &N = P.Nodes[Id];
  if (!keepsOrder(N)) {
    if (N.StaysBehind != NoIndex)
      addEdge(ClusterOfAccess.lookup_or(N.StaysBehind, NoIndex), U, 0,
              /*IsAnti=*/false);
    FreeLoads.push_back(U);
    return;
  }
  addEdge(std::exchange(LastAccess, U), U, 0, /*IsAnti=*/false);
  for (uint32_t Load : FreeLoads)
    addEdge(Load, U, 0, /*IsAnti=*/false);
  FreeLoads.clear();
  if (Loads == LoadOrder::Free)
    ClusterOfAccess[Id] = U;
  else if (N.isLoad())
    LastLoad = U;
}

void DependenceGraph::addNode(uint32_t U, NodeId Id) {
  const Node &N = P.Nodes[Id];
  forEachRegister(N.Srcs, [&](uint32_t Register) { addRead(U, Register); });
  Value Written{U, uint16_t(timingOf(P, N).Latency), N.isLoad(), false};
  forEachRegister(N.Defs,
                  [&](uint32_t Register) { addWrite(U, Register, Written); });
  if (N.AccessesMemory)
    addAccess(U, Id);
}

void DependenceGraph::sortEdges() {
  for (const Edge &E : EdgesByTarget)
    ++Clusters[E.From].FirstEdge;
  uint32_t End = 0;
  for (Cluster &U : Clusters)
    End = U.FirstEdge += End;
  Edges.resize(End);
  for (const Edge &E : reverse(EdgesByTarget))
    Edges[--Clusters[E.From].FirstEdge] = E;
}

void DependenceGraph::measurePressure(const Region &R) {
  for (VgprId S : R.LiveOut)
    Values[valueIn(sreg::Count + S)].IsLiveOut = true;
  Pressure.assign(Clusters.size(), 0);
  Pressure[0] = R.EntryPressure;
  for (const Value &V : Values) {
    if (!V.AddsPressure || (!V.IsLiveOut && !V.NumReads))
      continue;
    if (V.Writer != NoIndex) {
      ++Clusters[V.Writer].NumLiveResults;
      ++Pressure[V.Writer + 1];
    }
    if (!V.IsLiveOut)
      --Pressure[Reads[V.LastRead].Reader + 1];
  }
  for (size_t U = 1; U != Pressure.size(); ++U)
    Pressure[U] += Pressure[U - 1];
}

void DependenceGraph::build(const Region &R) {
  Steps.assign(R.steps(P).begin(), R.steps(P).end());
  CurrentValue.resize(sreg::Count + P.NumVgprs, NoIndex);
  Clusters.clear();
  EdgesByTarget.clear();
  Values.clear();
  Reads.clear();
  LatestEdge.assign(Steps.size(), NoIndex);
  LastAccess = LastLoad = NoIndex;
  FreeLoads.clear();
  ClusterOfAccess.clear();
  for (uint32_t I = 0; I != Steps.size(); ++I) {
    const Node &N = P.Nodes[Steps[I].Id];
    bool Joins = I && (Steps[I - 1].StartsPair ||
                       (N.ContinuesClause && keepsOrder(N) &&
                        keepsOrder(P.Nodes[Steps[I - 1].Id])));
    if (!Joins)
      Clusters.push_back({I, 0, 0, 0, uint32_t(Reads.size()), 0,
                          uint32_t(EdgesByTarget.size())});
    ++Clusters.back().NumSteps;
    addNode(Clusters.size() - 1, Steps[I].Id);
  }
  Clusters.push_back({0, 0, 0, 0, uint32_t(Reads.size())});
  sortEdges();
  measurePressure(R);
  for (uint32_t Register : TouchedRegisters)
    CurrentValue[Register] = NoIndex;
  TouchedRegisters.clear();
}

void ReadyList::start(const DependenceGraph &NewGraph) {
  G = &NewGraph;
  Front = 0;
  for (BitVector *Set : {&Ready, &Issued}) {
    Set->clear();
    Set->resize(G->size());
  }
  PredsLeft.resize(G->size());
  for (uint32_t U = 0; U != G->size(); ++U)
    if (!(PredsLeft[U] = (*G)[U].NumPreds))
      Ready.set(U);
  ReadsLeft.clear();
  LastReadLeft.clear();
  for (const DependenceGraph::Value &V : G->Values) {
    bool CanDie = V.AddsPressure && !V.IsLiveOut;
    ReadsLeft.push_back(CanDie ? V.NumReads : 0);
    LastReadLeft.push_back(V.LastRead);
  }
  Pressure = G->Pressure;
}

SmallVector<uint32_t> ReadyList::pathTo(uint32_t U) const {
  SmallSetVector<uint32_t, 16> Found;
  if (!Issued.test(U))
    Found.insert(U);
  for (size_t I = 0; I != Found.size(); ++I)
    for (const Edge &E : G->preds(Found[I]))
      if (!Issued.test(E.From))
        Found.insert(E.From);
  SmallVector<uint32_t> Path(Found.getArrayRef());
  sort(Path);
  return Path;
}

int ReadyList::growth(uint32_t U) const {
  int Growth = (*G)[U].NumLiveResults;
  for (const DependenceGraph::Read &R : G->reads(U))
    Growth -= ReadsLeft[R.Value] == 1;
  return Growth;
}

bool ReadyList::hasRoom(uint32_t U, int Growth, int Limit) const {
  if (Growth <= 0 || U == Front)
    return true;
  int16_t Peak = 0;
  for (uint32_t I = Front; I <= U; ++I)
    Peak = std::max(Peak, Pressure[I]);
  return Peak + Growth <= Limit;
}

void ReadyList::addPressure(uint32_t First, uint32_t Last, int Amount) {
  for (int16_t &Before : make_range(&Pressure[First], &Pressure[Last] + 1))
    Before += Amount;
}

void ReadyList::issue(uint32_t U) {
  assert(Ready.test(U) && "issued before its predecessors, or twice");
  Ready.reset(U);
  Issued.set(U);
  for (const Edge &E : G->succs(U))
    if (!--PredsLeft[E.To])
      Ready.set(E.To);

  int Growth = growth(U);
  for (const DependenceGraph::Read &R : G->reads(U)) {
    uint32_t &Left = ReadsLeft[R.Value], &Last = LastReadLeft[R.Value];
    if (!Left || !--Left || G->Reads[Last].Reader != U)
      continue;
    // The value now dies at an earlier reader.
    while (Issued.test(G->Reads[Last].Reader))
      Last = G->Reads[Last].Previous;
    addPressure(G->Reads[Last].Reader + 1, U, -1);
  }
  if (Growth)
    addPressure(Front, U, Growth);
  while (Front != G->size() && Issued.test(Front))
    ++Front;
}

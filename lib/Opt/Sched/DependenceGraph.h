//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The dependence graph of a region, and a list of its ready instructions that
/// knows the register pressure.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_DEPENDENCEGRAPH_H
#define TANDEM_LIB_OPT_SCHED_DEPENDENCEGRAPH_H

#include "tandem/IR/Region.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace tandem {

/// Steps that move as one: an instruction, a pair or a memory clause. Clusters
/// are numbered in the region's present order, so every edge points forward.
struct Cluster {
  uint32_t FirstStep, NumSteps;
  uint32_t NumPreds = 0;
  uint32_t FirstEdge = 0, FirstRead = 0;
  /// How many of its results are read later.
  int NumLiveResults = 0;
  uint32_t FirstPred = 0;
};

struct Edge {
  uint32_t From, To;
  /// Cycles between the two issues, for a value that passes along the edge.
  uint16_t Latency;
  /// The only dependence is that To overwrites a source of From. A pair reads
  /// before it writes, so the two can still pair.
  bool IsAnti;
};

enum class LoadOrder : uint8_t {
  /// All accesses keep their order, and loads that overlap go on doing so.
  Kept,
  /// A movable load has only the dependences that its result needs, and may
  /// leave its clause.
  Free,
};

/// One object serves all regions of a program, to reuse its memory.
class DependenceGraph {
public:
  explicit DependenceGraph(const Program &P, LoadOrder Loads = LoadOrder::Kept)
      : P(P), Loads(Loads) {}

  void build(const Region &R);

  uint32_t size() const { return Clusters.size() - 1; }
  const Cluster &operator[](uint32_t U) const { return Clusters[U]; }
  llvm::ArrayRef<Step> steps(uint32_t U) const {
    return llvm::ArrayRef(Steps).slice(Clusters[U].FirstStep,
                                       Clusters[U].NumSteps);
  }
  const Node &firstNode(uint32_t U) const {
    return P.Nodes[Steps[Clusters[U].FirstStep].Id];
  }
  llvm::ArrayRef<Edge> succs(uint32_t U) const {
    return {Edges.data() + Clusters[U].FirstEdge,
            Edges.data() + Clusters[U + 1].FirstEdge};
  }
  llvm::ArrayRef<Edge> preds(uint32_t U) const {
    return llvm::ArrayRef(EdgesByTarget)
        .slice(Clusters[U].FirstPred, Clusters[U].NumPreds);
  }

private:
  friend class ReadyList;

  /// What a register holds between two writes.
  struct Value {
    uint32_t Writer;
    uint16_t Latency;
    bool IsLoaded, AddsPressure;
    bool IsLiveOut = false;
    uint32_t LastRead = NoIndex, NumReads = 0;
  };
  /// The reads of one value are linked, latest first.
  struct Read {
    uint32_t Value, Reader, Previous;
  };

  /// Whether \p N is an access that keeps its place among the others.
  bool keepsOrder(const Node &N) const {
    return N.AccessesMemory && (Loads == LoadOrder::Kept || !N.IsMovableLoad);
  }
  uint32_t valueIn(uint32_t Register);
  void addEdge(uint32_t From, uint32_t To, unsigned Latency, bool IsAnti);
  void addRead(uint32_t U, uint32_t Register);
  void addWrite(uint32_t U, uint32_t Register, const Value &Written);
  void addAccess(uint32_t U, NodeId Id);
  void addNode(uint32_t U, NodeId Id);
  void sortEdges();
  void measurePressure(const Region &R);
  llvm::ArrayRef<Read> reads(uint32_t U) const {
    return {Reads.data() + Clusters[U].FirstRead,
            Reads.data() + Clusters[U + 1].FirstRead};
  }

  const Program &P;
  LoadOrder Loads;
  std::vector<Step> Steps;
  /// Ends with a sentinel.
  std::vector<Cluster> Clusters;
  std::vector<Edge> Edges, EdgesByTarget;
  std::vector<Value> Values;
  std::vector<Read> Reads;
  /// The pressure before each cluster, and after the last.
  std::vector<int16_t> Pressure;

  /// By register: the scalar ones, then the VGPRs.
  std::vector<uint32_t> CurrentValue;
  std::vector<uint32_t> TouchedRegisters;
  /// By cluster: its latest edge, to merge parallel ones.
  std::vector<uint32_t> LatestEdge;
  /// The last access that keeps its order, and the last such load.
  uint32_t LastAccess, LastLoad;
  /// The free loads since LastAccess.
  std::vector<uint32_t> FreeLoads;
  llvm::DenseMap<NodeId, uint32_t> ClusterOfAccess;
};

/// Issues the clusters of a graph in any legal order.
///
/// For each cluster that is left, it tracks the register pressure there if the
/// rest were issued in their old order. A cluster may go early only if that
/// stays within the limit. So the oldest cluster always fits, and the walk
/// never runs out of choices.
class ReadyList {
public:
  /// How far ahead of the first cluster that is left another can be taken. This
  /// keeps the time linear in the size of a region.
  static constexpr uint32_t Window = 256;

  void start(const DependenceGraph &NewGraph);

  bool isDone() const { return Front == G->size(); }
  uint32_t front() const { return Front; }
  bool isIssued(uint32_t U) const { return Issued.test(U); }
  uint32_t predsLeft(uint32_t U) const { return PredsLeft[U]; }
  uint32_t windowEnd() const { return std::min(Front + Window, G->size()); }

  /// The first ready cluster in the window from \p From on, or NoIndex.
  uint32_t nextReady(uint32_t From) const {
    uint32_t End = windowEnd();
    return From < End ? Ready.find_first_in(From, End) : NoIndex;
  }

  /// \p U and all that must still be issued before it, in a legal order. Empty
  /// if \p U has been issued.
  llvm::SmallVector<uint32_t> pathTo(uint32_t U) const;

  /// The change in pressure from issuing \p U now.
  int growth(uint32_t U) const;
  /// Whether the pressure stays within \p Limit if \p U is issued now.
  bool fits(uint32_t U, int Limit) const {
    return hasRoom(U, growth(U), Limit);
  }
  bool bothFit(uint32_t A, uint32_t B, int Limit) const {
    return hasRoom(std::min(A, B), growth(A) + growth(B), Limit) &&
           fits(std::max(A, B), Limit);
  }

  void issue(uint32_t U);

private:
  /// Whether \p Growth more values can be live from now until \p U's old place.
  bool hasRoom(uint32_t U, int Growth, int Limit) const;
  void addPressure(uint32_t First, uint32_t Last, int Amount);

  const DependenceGraph *G = nullptr;
  uint32_t Front = 0;
  llvm::BitVector Ready, Issued;
  std::vector<uint32_t> PredsLeft, ReadsLeft, LastReadLeft;
  std::vector<int16_t> Pressure;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_DEPENDENCEGRAPH_H

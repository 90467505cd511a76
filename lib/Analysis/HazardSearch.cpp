//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM 22's GCNHazardRecognizer has two searches that run in wave64 only. Each
/// starts at an instruction and walks back along every path until it expires:
///
/// - fixVALUPartialForwardingHazard, from a VALU instruction with two VGPR
///   sources, expires after a few VALU instructions or at a memory access.
/// - fixVALUMaskWriteHazard, from a write to an SGPR, expires at an earlier
///   write to that SGPR.
///
/// In a long row of loops or `if`s that can each be skipped, the path that
/// skips them all meets none of these. Every search then goes back to the start
/// of the row, and the total time is quadratic. This file repeats both walks,
/// only to count their steps, and stops as soon as there are too many.
//===----------------------------------------------------------------------===//

#include "tandem/Analysis/HazardSearch.h"
#include "ControlFlow.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace tandem;

/// The steps allowed per instruction, which add about half to LLVM's time for
/// it. Kernels of the suites that gain from wave64 need under 100.
static constexpr uint64_t StepsPerInstruction = 200;
/// The steps allowed for any kernel, however small.
static constexpr uint64_t FreeSteps = 100'000;

/// The forwarding search gives up after 4 VALU instructions, or after 8 if one
/// of them wrote a source of the instruction that it started from.
static constexpr unsigned ValusBeforeWrite = 4, MaxValus = 8;

static bool writes(const Operation &Op, Operand Reg) {
  return any_of(Op.Defs, [&](Operand Def) {
    return Def.Kind == Reg.Kind && Def.Value < Reg.Value + Reg.Width &&
           Reg.Value < Def.Value + Def.Width;
  });
}

static bool readsTwoVgprs(const Operation &Op) {
  auto Vgprs = make_filter_range(Op.Srcs, [](Operand S) { return S.isVgpr(); });
  return any_of(Vgprs, [&](Operand S) { return S != *Vgprs.begin(); });
}

namespace {
/// What a search has passed on one path. LLVM visits a block once in each
/// state.
struct Progress {
  static constexpr unsigned Count = 2 * (MaxValus + 1);

  unsigned Valus = 0;
  bool SourceIsWritten = false;

  unsigned index() const { return 2 * Valus + SourceIsWritten; }
};

class StepCounter {
public:
  explicit StepCounter(const DecodedFunction &F);

  /// The steps of all searches, or some number above \p Limit.
  uint64_t count(uint64_t Limit);

private:
  struct Block {
    /// Indices of operations; End is one past the last.
    uint32_t Begin = 0, End = 0;
    SmallVector<uint32_t, 2> Predecessors;
    /// The last search that came here in each state.
    std::array<uint32_t, Progress::Count> Visitor = {};
  };

  void search(const Block &Home, uint32_t From,
              function_ref<bool(const Operation &, Progress &)> Expires);
  void searchForForwarding(const Block &Home, uint32_t From);
  void searchForMaskWrite(const Block &Home, uint32_t From);

  /// Wave64 has no pairs, so each half stands alone.
  std::vector<const Operation *> Operations;
  std::vector<Block> Blocks;
  uint32_t Searches = 0;
  uint64_t Steps = 0;
};
} // namespace

StepCounter::StepCounter(const DecodedFunction &F) {
  ControlFlow Flow(F);
  Blocks.resize(Flow.Blocks.size());
  for (auto [Index, B] : enumerate(Flow.Blocks)) {
    Blocks[Index].Begin = Operations.size();
    for (const Inst &I : ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin)) {
      // LLVM adds delays after the searches.
      if (I.Op->Class != OpClass::Delay)
        Operations.push_back(&I);
      if (I.isPair())
        Operations.push_back(&I.Y);
    }
    Blocks[Index].End = Operations.size();
    for (uint32_t Successor : {B.Fallthrough, B.Target})
      if (Successor != ControlFlow::None)
        Blocks[Successor].Predecessors.push_back(Index);
  }
}

void StepCounter::search(
    const Block &Home, uint32_t From,
    function_ref<bool(const Operation &, Progress &)> Expires) {
  ++Searches;
  SmallVector<std::pair<const Block *, Progress>> Work;
  auto WalkBack = [&](const Block &B, uint32_t End, Progress State) {
    for (uint32_t Index = End; Index-- != B.Begin; ++Steps)
      if (Expires(*Operations[Index], State))
        return;
    for (uint32_t Predecessor : B.Predecessors) {
      Block &Next = Blocks[Predecessor];
      if (std::exchange(Next.Visitor[State.index()], Searches) != Searches)
        Work.emplace_back(&Next, State);
    }
  };
  WalkBack(Home, From, {});
  while (!Work.empty()) {
    auto [B, State] = Work.pop_back_val();
    WalkBack(*B, B->End, State);
  }
}

void StepCounter::searchForForwarding(const Block &Home, uint32_t From) {
  const Operation &Reader = *Operations[From];
  if (!Reader.Op->isValu() || !readsTwoVgprs(Reader))
    return;
  search(Home, From, [&](const Operation &Op, Progress &State) {
    if (!Op.Op->isValu())
      return is_contained(
          {OpClass::Lds, OpClass::VectorMemory, OpClass::Export}, Op.Op->Class);
    State.SourceIsWritten |= any_of(Reader.Srcs, [&](Operand Source) {
      return Source.isVgpr() && writes(Op, Source);
    });
    return ++State.Valus >
           (State.SourceIsWritten ? MaxValus : ValusBeforeWrite);
  });
}

void StepCounter::searchForMaskWrite(const Block &Home, uint32_t From) {
  const Operation &Writer = *Operations[From];
  const Operand *Def = find_if(Writer.Defs, [](Operand Reg) {
    return Reg.isSgpr() && Reg.Value <= sreg::VccHi;
  });
  if (Def != Writer.Defs.end() && Writer.Op->Class != OpClass::ScalarLoad)
    search(Home, From,
           [&](const Operation &Op, Progress &) { return writes(Op, *Def); });
}

uint64_t StepCounter::count(uint64_t Limit) {
  for (const Block &B : Blocks) {
    for (uint32_t From = B.Begin; From != B.End && Steps <= Limit; ++From) {
      searchForForwarding(B, From);
      searchForMaskWrite(B, From);
    }
  }
  return Steps;
}

bool tandem::hasSlowWave64HazardSearch(const CodeObject &Object,
                                       const DecodedFunction &Kernel) {
  SetVector<const DecodedFunction *> Functions;
  Functions.insert(&Kernel);
  uint64_t Budget = FreeSteps;
  for (size_t Next = 0; Next != Functions.size(); ++Next) {
    Budget += StepsPerInstruction * Functions[Next]->Insts.size();
    for (const DecodedInst &I : Functions[Next]->Insts)
      if (I.Callee != DecodedInst::NoIndex)
        Functions.insert(&Object.Functions[I.Callee]);
  }
  for (const DecodedFunction *F : Functions) {
    uint64_t Steps = StepCounter(*F).count(Budget);
    if (Steps > Budget)
      return true;
    Budget -= Steps;
  }
  return false;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds float code that falls into FP64 through an unsuffixed constant. The
/// sign is a web of double operations that starts from floats and constants,
/// and whose results are never kept as doubles. Narrowing it would change
/// results, so this only reports it.
//===----------------------------------------------------------------------===//

#include "tandem/CostRemarks/CostRemarks.h"
#include "tandem/Model/Timing.h"
#include "tandem/Support/Options.h"
#include "tandem/Support/Remarks.h"
#include "tandem/Target/Calls.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#define DEBUG_TYPE "tandem-fp64"

using namespace llvm;
using namespace tandem;

STATISTIC(NumFindings, "Source lines that fall into FP64 by accident");

using DoubleWeb = SetVector<const Instruction *>;

static bool isDouble(const Value *V) {
  return V->getType()->getScalarType()->isDoubleTy();
}

/// The instructions that are connected to \p Start by double values.
static DoubleWeb webAround(const Instruction &Start) {
  DoubleWeb Result;
  Result.insert(&Start);
  for (unsigned Next = 0; Next < Result.size(); ++Next) {
    const Instruction *I = Result[Next];
    for (const Value *Operand : I->operands())
      if (isDouble(Operand) && isa<Instruction>(Operand))
        Result.insert(cast<Instruction>(Operand));
    if (isDouble(I))
      for (const User *U : I->users())
        Result.insert(cast<Instruction>(U));
  }
  return Result;
}

/// Whether \p I shows that the author declared something double.
static bool showsIntent(const Instruction &I) {
  if (isa<LoadInst, StoreInst, AtomicRMWInst, ReturnInst, InsertValueInst>(I) ||
      any_of(I.operands(),
             [](const Value *V) { return isa<Argument>(V) && isDouble(V); }))
    return true;
  if (!isa<PHINode>(I))
    return false;
  // An accumulator: the value feeds itself without passing through a float.
  DoubleWeb Fed;
  Fed.insert(&I);
  for (unsigned Next = 0; Next < Fed.size(); ++Next)
    for (const User *U : Fed[Next]->users()) {
      if (U == &I)
        return true;
      if (isDouble(U))
        Fed.insert(cast<Instruction>(U));
    }
  return false;
}

static bool computes(const Instruction &I) {
  return isa<BinaryOperator, FCmpInst, CallInst>(I);
}

static bool converts(const Instruction &I) {
  return isa<CastInst>(I) && !isa<BitCastInst>(I);
}

static bool computesWithConstant(const Instruction *I) {
  return computes(*I) && any_of(I->operands(), [](const Value *V) {
           return isDouble(V) && isa<Constant>(V);
         });
}

namespace {
struct Finding {
  const Instruction *At = nullptr;
  unsigned Operations = 0, Conversions = 0;

  void add(const DoubleWeb &W) {
    for (const Instruction *I : W) {
      const auto *Vector = dyn_cast<FixedVectorType>(I->getType());
      unsigned Lanes = Vector ? Vector->getNumElements() : 1;
      Operations += computes(*I) * Lanes;
      Conversions += converts(*I) * Lanes;
    }
  }
};

/// A file and line; both are empty without debug info.
using SourceLine = std::pair<const DIFile *, unsigned>;
} // namespace

static SourceLine lineOf(const Instruction &I) {
  const DILocation *Where = I.getDebugLoc();
  return Where ? SourceLine(Where->getFile(), Where->getLine()) : SourceLine();
}

static MapVector<SourceLine, Finding> findingsIn(const Function &F) {
  MapVector<SourceLine, Finding> Result;
  SmallPtrSet<const Instruction *, 32> Seen;
  for (const Instruction &Start : instructions(F)) {
    if (!isa<FPExtInst>(Start) || !isDouble(&Start) || Seen.contains(&Start))
      continue;
    DoubleWeb W = webAround(Start);
    Seen.insert_range(W);
    const auto *Cause = find_if(W, computesWithConstant);
    if (Cause == W.end() ||
        any_of(W, [](const Instruction *I) { return showsIntent(*I); }))
      continue;
    Finding &OnLine = Result[lineOf(**Cause)];
    OnLine.At = OnLine.At ? OnLine.At : *Cause;
    OnLine.add(W);
  }
  return Result;
}

static void remarkOnFinding(const Finding &Found, const Chip &Target,
                            unsigned WaveSize) {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  auto IntervalOf = [&](OpId Id) {
    Inst I;
    I.Op = &opcodeOf(Id);
    return unsigned(timingOf(I, Target, WaveSize).Interval);
  };
  assert(Found.Operations > 0 && "the cause is itself an operation");
  ++NumFindings;
  LLVM_DEBUG(dbgs() << "FP64 through " << *Found.At << '\n');
  const Function &F = *Found.At->getFunction();
  auto Remark = remarkOn<OptimizationRemarkAnalysis>(Fp64Name, "AccidentalFp64",
                                                     F, Found.At);
  Remark << ": a double constant turns float code into FP64: "
         << Argument("Operations", Found.Operations) << " operations and "
         << Argument("Conversions", Found.Conversions)
         << " conversions take at least "
         << Argument("Cycles",
                     Found.Operations * IntervalOf(OpId::FmaF64) +
                         Found.Conversions * IntervalOf(OpId::WidenToF64))
         << " modelled cycles per wave, against "
         << Argument("FloatCycles", Found.Operations * IntervalOf(OpId::Fma))
         << " in float; add an f suffix if float precision is enough";
  F.getContext().diagnose(Remark);
}

void tandem::remarkOnAccidentalFp64(Module &M, const TargetMachine &TM) {
  if (!wantsAnalysisRemarks(M.getContext(), Fp64Name))
    return;
  // Inlining and cloning repeat a line.
  DenseSet<SourceLine> Reported;
  for (const Function &F : M) {
    const Chip *Target = chipOf(F, &TM);
    bool IsSpareCopy =
        F.getName().starts_with(KernelCopyPrefix) && F.use_empty();
    if (!Target || IsSpareCopy || optionsOrOff(F).isOff())
      continue;
    for (const auto &[Line, Found] : findingsIn(F))
      if (!Line.first || Reported.insert(Line).second)
        remarkOnFinding(Found, *Target, waveSizeOf(F, &TM));
  }
}

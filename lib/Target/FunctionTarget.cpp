//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads and sets the wave size of IR functions. A call across sizes saves
/// half of EXEC and misreads lane masks, and LLVM does not diagnose it.
//===----------------------------------------------------------------------===//

#include "tandem/Target/FunctionTarget.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Calls.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#define DEBUG_TYPE "tandem-wave"

using namespace llvm;
using namespace tandem;

STATISTIC(NumClones, "Callees cloned for the other wave size");

static StringRef featuresOf(const Function &F, const TargetMachine *TM) {
  Attribute Own = F.getFnAttribute("target-features");
  return Own.isValid() || !TM ? Own.getValueAsString()
                              : TM->getTargetFeatureString();
}

const Chip *tandem::chipOf(const Function &F, const TargetMachine *TM) {
  if (!F.getParent()->getTargetTriple().isAMDGCN())
    return nullptr;
  Attribute Own = F.getFnAttribute("target-cpu");
  return findChip(Own.isValid() || !TM ? Own.getValueAsString()
                                       : TM->getTargetCPU());
}

std::optional<unsigned> tandem::namedWaveSize(const Function &F,
                                              const TargetMachine *TM) {
  bool Has32 = false, Has64 = false;
  for (StringRef Feature : split(featuresOf(F, TM), ',')) {
    if (Feature.ends_with("wavefrontsize32"))
      Has32 = Feature.front() == '+';
    if (Feature.ends_with("wavefrontsize64"))
      Has64 = Feature.front() == '+';
  }
  if (!Has32 && !Has64)
    return std::nullopt;
  return Has64 ? 64 : 32;
}

unsigned tandem::waveSizeOf(const Function &F, const TargetMachine *TM) {
  return namedWaveSize(F, TM).value_or(32);
}

void tandem::setWaveSize(Function &F, unsigned Size, const TargetMachine *TM) {
  assert((Size == 32 || Size == 64) && "no such wave size");
  LLVM_DEBUG(dbgs() << F.getName() << " becomes wave" << Size << '\n');
  SmallVector<StringRef, 32> Features;
  for (StringRef Feature : split(featuresOf(F, TM), ','))
    if (!Feature.empty() && !Feature.contains("wavefrontsize"))
      Features.push_back(Feature);
  Features.push_back(Size == 64 ? "-wavefrontsize32,+wavefrontsize64"
                                : "-wavefrontsize64,+wavefrontsize32");
  F.addFnAttr("target-features", join(Features, ","));
}

namespace {
/// Walks the call graph down from everything that outside code can reach.
class CalleeMatcher {
public:
  explicit CalleeMatcher(const TargetMachine *TM) : TM(TM) {}

  void addRoot(Function &F) { Reached.insert(&F); }

  bool run() {
    for (unsigned Next = 0; Next < Reached.size(); ++Next)
      for (Instruction &I : instructions(*Reached[Next]))
        if (auto *Call = dyn_cast<CallBase>(&I))
          match(*Call);
    eraseUnusedOriginals();
    return !Clones.empty();
  }

private:
  void match(CallBase &Call);
  Function *cloneOf(Function &F, unsigned Size);
  void eraseUnusedOriginals();

  const TargetMachine *TM;
  SetVector<Function *> Reached;
  MapVector<Function *, Function *> Clones;
};
} // namespace

void CalleeMatcher::match(CallBase &Call) {
  Function *Callee = calleeOf(Call);
  if (!Callee || Callee->isIntrinsic() || !chipOf(*Callee, TM))
    return;
  const Function &Caller = *Call.getFunction();
  unsigned Size = waveSizeOf(Caller, TM);
  // A declaration that names no size says nothing about its definition.
  if (Callee->isDeclaration() && !namedWaveSize(*Callee, TM))
    return;
  if (waveSizeOf(*Callee, TM) == Size) {
    Reached.insert(Callee);
    return;
  }
  if (Callee->isDeclaration() || !knownCallee(Call)) {
    reportError(
        Call.getContext(),
        DiagnosticInfoUnsupported(
            Caller,
            "tandem: wave" + Twine(Size) + " code calls '" + Callee->getName() +
                "', which is wave" + Twine(waveSizeOf(*Callee, TM)) +
                " and cannot be cloned because the linker supplies its body; "
                "compile both for one wave size",
            Call.getDebugLoc()));
    return;
  }
  Call.setCalledOperand(cloneOf(*Callee, Size));
}

Function *CalleeMatcher::cloneOf(Function &F, unsigned Size) {
  Function *&Clone = Clones[&F];
  if (Clone)
    return Clone;
  ValueToValueMapTy Map;
  Clone = CloneFunction(&F, Map);
  Clone->setName(F.getName() + ".wave" + Twine(Size));
  Clone->setLinkage(GlobalValue::InternalLinkage);
  Clone->setComdat(nullptr);
  if (DISubprogram *Info = Clone->getSubprogram())
    Info->replaceLinkageName(MDString::get(F.getContext(), Clone->getName()));
  setWaveSize(*Clone, Size, TM);
  ++NumClones;
  Reached.insert(Clone);
  return Clone;
}

void CalleeMatcher::eraseUnusedOriginals() {
  SetVector<Function *> Unused;
  for (Function *F : make_first_range(Clones))
    if (F->hasLocalLinkage() && !Reached.contains(F))
      Unused.insert(F);
  auto IsUsedElsewhere = [&](Function *F) {
    return any_of(F->users(), [&](User *U) {
      auto *I = dyn_cast<Instruction>(U);
      return !I || !Unused.contains(I->getFunction());
    });
  };
  for (const auto *It = find_if(Unused, IsUsedElsewhere); It != Unused.end();
       It = find_if(Unused, IsUsedElsewhere))
    Unused.erase(It);
  for (Function *F : Unused)
    F->dropAllReferences();
  for (Function *F : Unused)
    F->eraseFromParent();
}

bool tandem::matchCalleeWaveSizes(Module &M, const TargetMachine *TM,
                                  function_ref<bool(const Function &)> Skip) {
  CalleeMatcher Matcher(TM);
  for (Function &F : M) {
    bool IsOnlyCalled =
        F.hasLocalLinkage() && !F.use_empty() && !F.hasAddressTaken();
    if (!F.isDeclaration() && !IsOnlyCalled && chipOf(F, TM) &&
        !optionsOrOff(F).isOff() && !(Skip && Skip(F)))
      Matcher.addRoot(F);
  }
  return Matcher.run();
}

bool tandem::isPartOfLaneNumber(const Instruction &I) {
  using namespace PatternMatch;
  return match(
      &I, m_CombineOr(m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes()),
                      m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes())));
}

/// In wave32, mbcnt.lo adds the lane number and mbcnt.hi adds nothing. In the
/// upper half of a wave64 wave they would add 32 and the rest.
static void keepLaneNumbersBelow32(Function &Kernel) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel))) {
    if (!isPartOfLaneNumber(I))
      continue;
    Value *Sum = I.getOperand(1);
    if (cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::amdgcn_mbcnt_lo) {
      IRBuilder<> Builder(&I);
      Value *Lane = Builder.getInt32(0);
      for (Intrinsic::ID Count :
           {Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_mbcnt_hi})
        Lane = Builder.CreateIntrinsic(Count, {I.getOperand(0), Lane});
      Sum = Builder.CreateAdd(Builder.CreateAnd(Lane, 31), Sum);
    }
    I.replaceAllUsesWith(Sum);
    I.eraseFromParent();
  }
}

void tandem::switchWaveSize(Function &Kernel, const TargetMachine *TM) {
  if (waveSizeOf(Kernel, TM) == 32)
    keepLaneNumbersBelow32(Kernel);
  for (Function *F : reachableFunctions(Kernel))
    for (Instruction &I : make_early_inc_range(instructions(*F)))
      if (auto *Call = dyn_cast<IntrinsicInst>(&I);
          Call && Call->getIntrinsicID() == Intrinsic::amdgcn_wavefrontsize) {
        I.replaceAllUsesWith(ConstantInt::get(I.getType(), waveSizeOf(*F, TM)));
        I.eraseFromParent();
      }
  setWaveSize(Kernel, waveSizeOf(Kernel, TM) == 32 ? 64 : 32, TM);
}

FunctionAnalysisManager tandem::uniformityAnalyses(const TargetMachine &TM) {
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return CycleAnalysis(); });
  Analyses.registerPass([&] { return TM.getTargetIRAnalysis(); });
  Analyses.registerPass([] { return UniformityInfoAnalysis(); });
  return Analyses;
}

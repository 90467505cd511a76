//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Decides what becomes of each WMMA, and reports those that no target can
/// select.
//===----------------------------------------------------------------------===//

#include "tandem/Wmma/Lowering.h"
#include "Steps.h"
#include "WmmaCall.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Calls.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace tandem;

/// Marks the uses that anchorWmmaOperands() adds.
static constexpr StringLiteral AnchorMetadata = "tandem.wmma.anchor";

namespace {

enum class MatrixSupport : uint8_t {
  Unknown, ///< opt without -mcpu: the processor is named later.
  None,
  Dots, ///< Dot instructions and DPP row_share, but no WMMA.
  Native,
  OtherLayout,
};

class Lowering {
public:
  Lowering(Module &M, const TargetMachine *TM) : M(M), TM(TM) {}

  bool run(FunctionAnalysisManager &Analyses);

private:
  /// For each function, one WMMA that it runs, itself or through calls.
  using WmmaByFunction = MapVector<Function *, CallInst *>;

  bool checkTarget(Function &F);
  std::string targetProblem(CallInst &Call) const;
  WmmaByFunction functionsReaching(unsigned WaveSize);
  void checkShapes();
  std::string shapeProblem(Function &F, unsigned Shape,
                           const WmmaByFunction &SameShape) const;
  void report(const CallInst &Call, const Twine &Problem);
  void dropWmmas(Function &F);
  bool lower(Function &F, FunctionAnalysisManager &Analyses);

  Module &M;
  const TargetMachine *TM;
  /// The functions with WMMAs that their processor can run in some way.
  SetVector<Function *> Candidates;
  SetVector<Function *> Failed;
  StringSet<> Reported;
  bool ChangedWaveSize = false;
};

} // namespace

static StringRef processorOf(const Function &F, const TargetMachine *TM) {
  StringRef Name = F.getFnAttribute("target-cpu").getValueAsString();
  if (!Name.empty() || !TM)
    return Name;
  return TM->getTargetCPU().empty() ? "generic" : TM->getTargetCPU();
}

static MatrixSupport supportOf(const Function &F, const TargetMachine *TM) {
  StringRef Name = processorOf(F, TM);
  if (Name.empty())
    return MatrixSupport::Unknown;
  if (findChip(Name))
    return MatrixSupport::Native;
  unsigned Generation = AMDGPU::getIsaVersion(Name).Major;
  if (Generation != 10)
    return Generation > 10 ? MatrixSupport::OtherLayout : MatrixSupport::None;
  StringMap<bool> Features;
  AMDGPU::fillAMDGPUFeatureMap(Name, F.getParent()->getTargetTriple(),
                               Features);
  // Signed integers, unsigned integers and f16.
  return Features.lookup("dot1-insts") && Features.lookup("dot7-insts") &&
                 Features.lookup("dot10-insts")
             ? MatrixSupport::Dots
             : MatrixSupport::None;
}

/// A bad option string is an error already, and must not end in a crash.
static Options optionsOf(const Function &F) {
  return expectedToOptional(optionsFor(F)).value_or(Options());
}

static bool willExpand(const Function &F, const TargetMachine *TM) {
  WmmaMode Mode = optionsOf(F).Wmma;
  MatrixSupport Support = supportOf(F, TM);
  return (Support == MatrixSupport::Dots && Mode != WmmaMode::Keep) ||
         (Support == MatrixSupport::Native && Mode == WmmaMode::Dot);
}

static DotFamily dotFamilyOf(const Function &F, const TargetMachine *TM) {
  return chipOf(F, TM) ? DotFamily::Gfx11 : DotFamily::Gfx10;
}

static bool isMatrixCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() &&
         isMatrixIntrinsic(*Call->getCalledFunction());
}

static std::string quoted(const Function &F) {
  return "'" + demangle(F.getName()) + "'";
}

static bool callsFunctionOutside(Function &F,
                                 const MapVector<Function *, CallInst *> &Set) {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() && !Call->getIntrinsicID() &&
           !Set.contains(knownCallee(*Call));
  });
}

void Lowering::report(const CallInst &Call, const Twine &Problem) {
  auto &F = const_cast<Function &>(*Call.getFunction());
  Failed.insert(&F);
  StringRef Name = F.getName();
  Name.consume_front(KernelCopyPrefix);
  if (!Reported.insert(Name).second)
    return;
  std::string Message = ("tandem: " + Problem).str();
  reportError(M.getContext(),
              DiagnosticInfoUnsupported(
                  F, Message,
                  Call.getDebugLoc() ? DiagnosticLocation(Call.getDebugLoc())
                                     : DiagnosticLocation(F.getSubprogram())));
}

/// Why the processor cannot run \p Call. Empty if it can.
std::string Lowering::targetProblem(CallInst &Call) const {
  const Function &F = *Call.getFunction();
  std::string Processor = processorOf(F, TM).str();
  std::string Name = Call.getCalledFunction()->getName().str();
  bool IsGfx11Form = WmmaCall::match(&Call).has_value();
  MatrixSupport Support = supportOf(F, TM);
  if (Support == MatrixSupport::OtherLayout)
    return !IsGfx11Form
               ? ""
               : Name + " has gfx11's matrix layout, and " + Processor +
                     " has another; use that chip's own WMMA builtins (the "
                     "_gfx12 ones on gfx120x), or compile for gfx11 or gfx10.3";
  if (!IsGfx11Form)
    return Name + " is not one of gfx11's WMMAs and cannot run on " +
           Processor +
           "; use gfx11's types and layout (see tandem/wmma.h), or compile "
           "for the gfx12 chip that it was written for";
  if (Support == MatrixSupport::None)
    return "processor '" + Processor +
           "' has no WMMA and lacks the dot or cross-lane instructions that "
           "replace it; compile for gfx11 or gfx10.3";
  if (Support == MatrixSupport::Dots && !willExpand(F, TM))
    return Processor + " has no WMMA, and wmma=keep forbids its expansion; "
                       "use wmma=auto";
  return "";
}

/// \returns whether \p F has gfx11 WMMAs that its processor can run.
bool Lowering::checkTarget(Function &F) {
  auto Calls = make_filter_range(instructions(F), isMatrixCall);
  if (Calls.empty() || optionsOf(F).isOff())
    return false;
  MatrixSupport Support = supportOf(F, TM);
  if (Support == MatrixSupport::Unknown) {
    OptimizationRemarkEmitter(&F).emit(
        OptimizationRemarkMissed(LowerWmmaName, "NoProcessor", &*Calls.begin())
        << "WMMA is left as it is: the function names no processor");
    return false;
  }
  for (Instruction &I : Calls) {
    std::string Problem = targetProblem(cast<CallInst>(I));
    if (!Problem.empty()) {
      report(cast<CallInst>(I), Problem);
      return false;
    }
  }
  return Support != MatrixSupport::OtherLayout;
}

Lowering::WmmaByFunction Lowering::functionsReaching(unsigned WaveSize) {
  WmmaByFunction Result;
  for (Function *F : Candidates)
    for (const WmmaCall &W : wmmaCallsIn(*F))
      if (W.waveSize() == WaveSize)
        Result.try_emplace(F, &W.call());

  DenseMap<Function *, SmallVector<Function *>> Callers;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = knownCallee(*Call))
          Callers[Callee].push_back(&F);
  for (unsigned I = 0; I < Result.size(); ++I) {
    auto [Callee, Wmma] = Result.begin()[I];
    for (Function *Caller : Callers.lookup(Callee))
      Result.try_emplace(Caller, Wmma);
  }
  return Result;
}

/// Why \p F cannot have the size \p Shape. Empty if it can.
std::string Lowering::shapeProblem(Function &F, unsigned Shape,
                                   const WmmaByFunction &SameShape) const {
  if (waveSizeOf(F, TM) == Shape)
    return "";
  std::string Size = std::to_string(Shape);
  std::string Other = Shape == 32 ? "64" : "32";
  std::string Start =
      "this WMMA has the wave" + Size + " shape, but " + quoted(F);
  std::string OrReshape = ", or use the _w" + Other + " form";
  if (namedWaveSize(F, TM))
    return Start + " is compiled for wave" + Other + "; compile with " +
           (Shape == 64 ? "-m" : "-mno-") + "wavefrontsize64 (target feature " +
           "+wavefrontsize" + Size + ")" + OrReshape;
  Options Chosen = optionsOf(F);
  if (Chosen.isOff())
    return Start + " is under 'off' and stays wave32; remove that option" +
           OrReshape;
  if (Chosen.Wave == WaveMode::Wave32)
    return Start + " is under wave=32; remove that option" + OrReshape;
  // Callees are cloned for gfx11 only.
  if (!chipOf(F, TM) && callsFunctionOutside(F, SameShape))
    return Start + " calls wave32 functions; compile all of them with the " +
           "target feature +wavefrontsize64" + OrReshape;
  return "";
}

void Lowering::checkShapes() {
  WmmaByFunction Wave32 = functionsReaching(32), Wave64 = functionsReaching(64);
  for (auto [F, Wmma] : Wave64)
    if (CallInst *Narrower = Wave32.lookup(F)) {
      report(*Wmma, quoted(*F) + " runs WMMAs of both the wave32 and the "
                                 "wave64 shape; use one shape in each kernel");
      Failed.insert(Narrower->getFunction());
    }
  for (auto [Shape, Functions] : {std::pair(32U, &Wave32), {64U, &Wave64}})
    for (auto [F, Wmma] : *Functions) {
      if (Failed.contains(Wmma->getFunction()))
        continue;
      std::string Problem = shapeProblem(*F, Shape, *Functions);
      if (!Problem.empty())
        report(*Wmma, Problem);
    }
  // Functions that name no size take wave64 from their WMMAs, barring errors.
  for (auto [F, Wmma] : Wave64) {
    if (Failed.contains(Wmma->getFunction()) || namedWaveSize(*F, TM))
      continue;
    setWaveSize(*F, 64, TM);
    ChangedWaveSize = true;
    OptimizationRemarkEmitter(F).emit(
        OptimizationRemark(LowerWmmaName, "WaveSize", F)
        << ore::NV("Function", F) << " is wave64, the shape of its WMMAs");
  }
}

/// llc and clang go on after an error, and must not reach "Cannot select".
void Lowering::dropWmmas(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isMatrixCall(I)) {
      I.replaceAllUsesWith(PoisonValue::get(I.getType()));
      I.eraseFromParent();
    }
}

bool Lowering::lower(Function &F, FunctionAnalysisManager &Analyses) {
  if (willExpand(F, TM)) {
    expandWmmas(F, dotFamilyOf(F, TM), /*MayDefer=*/TM != nullptr, Analyses);
    return true;
  }
  if ((TM && TM->getOptLevel() == CodeGenOptLevel::None) || F.hasOptNone() ||
      optionsOf(F).Wmma == WmmaMode::Keep)
    return false;
  OptPassGate &Gate = F.getContext().getOptPassGate();
  if (Gate.isEnabled() && !Gate.shouldRunPass(LowerWmmaName, F.getName()))
    return false;
  // Unreachable code may hold values that are their own operands.
  bool Changed = EliminateUnreachableBlocks(F);
  Changed |= separateAccumulators(F, Analyses);
  Changed |= scaleWholeTiles(F);
  if (Changed)
    Analyses.invalidate(F, PreservedAnalyses::none());
  assert(chipOf(F, TM) && "only gfx11 runs these WMMAs natively");
  return useSpareHalves(F, *chipOf(F, TM), Analyses) || Changed;
}

bool Lowering::run(FunctionAnalysisManager &Analyses) {
  for (Function &F : M)
    if (checkTarget(F))
      Candidates.insert(&F);
  checkShapes();
  for (Function *F : Failed)
    dropWmmas(*F);

  bool Changed = ChangedWaveSize || !Failed.empty();
  for (Function *F : Candidates)
    if (!Failed.contains(F)) {
      // The results for another wave size or an earlier body are stale.
      Analyses.invalidate(*F, PreservedAnalyses::none());
      Changed |= lower(*F, Analyses);
    }
  if (ChangedWaveSize && Failed.empty()) {
    Analyses.clear();
    matchCalleeWaveSizes(M, TM);
  }
  return Changed;
}

static bool removeAnchors(Module &M) {
  Function *FakeUse =
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::fake_use);
  if (!FakeUse)
    return false;
  bool Changed = false;
  for (User *U : make_early_inc_range(FakeUse->users()))
    if (cast<Instruction>(U)->hasMetadata(AnchorMetadata)) {
      cast<Instruction>(U)->eraseFromParent();
      Changed = true;
    }
  return Changed;
}

static bool usesMatrixIntrinsics(const Module &M) {
  return M.getTargetTriple().isAMDGCN() && any_of(M, isMatrixIntrinsic);
}

bool tandem::lowerWmma(Module &M, const TargetMachine *TM,
                       FunctionAnalysisManager &Analyses) {
  bool Changed = removeAnchors(M);
  if (usesMatrixIntrinsics(M))
    Changed |= Lowering(M, TM).run(Analyses);
  return Changed;
}

bool tandem::finishLongWmmaBlocks(Function &F, const TargetMachine &TM,
                                  function_ref<bool()> IsSkipped) {
  if (!F.hasFnAttribute(WmmaExpandedAttribute))
    return false;
  bool Changed =
      willExpand(F, &TM) && expandDeferredWmmas(F, dotFamilyOf(F, &TM));
  return (!IsSkipped() && splitLongBlocks(F)) || Changed;
}

bool tandem::anchorWmmaOperands(Module &M) {
  if (!usesMatrixIntrinsics(M))
    return false;
  SetVector<Instruction *> Operands;
  for (Function &F : M)
    if (!F.isDeclaration() && willExpand(F, nullptr))
      for (const WmmaCall &W : wmmaCallsIn(F))
        if (auto *A = dyn_cast<Instruction>(W.a()))
          if (A->getParent() != W.call().getParent())
            Operands.insert(A);
  for (Instruction *A : Operands) {
    IRBuilder<> Builder(A->getParent(), *A->getInsertionPointAfterDef());
    Builder
        .CreateCall(Intrinsic::getOrInsertDeclaration(&M, Intrinsic::fake_use),
                    A)
        ->setMetadata(AnchorMetadata, MDNode::get(M.getContext(), {}));
  }
  return !Operands.empty();
}

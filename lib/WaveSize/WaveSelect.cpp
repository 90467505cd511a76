//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses each kernel's wave size. A safe kernel is compiled in wave32, with
/// pairing, and that code is costed under both issue tables. Where wave64
/// then looks promising, but is close or may spill, it is compiled too, and the
/// two real costs decide. Only saved issue cycles count as a gain: published
/// runs show none from wave64 in kernels that wait for memory.
//===----------------------------------------------------------------------===//

#include "tandem/WaveSize/WaveSelect.h"
#include "WaveSafety.h"
#include "tandem/Analysis/HazardSearch.h"
#include "tandem/Analysis/KernelCost.h"
#include "tandem/Support/Options.h"
#include "tandem/Support/Remarks.h"
#include "tandem/Target/Calls.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "tandem/Trial/Trial.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"

#define DEBUG_TYPE "tandem-wave"

using namespace llvm;
using namespace tandem;

STATISTIC(NumSwitched, "Kernels that changed wave size");

/// Wave64 is thinly measured, so a smaller modelled gain is not trusted.
static constexpr double RequiredGain = 0.10;
/// Below this gain of the estimate from wave32 code, wave64 is not compiled.
static constexpr double PromisingGain = 0.07;
/// From this gain on, the estimate settles a kernel that cannot spill.
static constexpr double ClearGain = 0.15;
/// With fewer waves, a gain rests on wave64 latencies, which nobody measured.
static constexpr unsigned TrustedWaves = 4;

namespace {
enum class Request {
  Forced,
  Auto,
  /// Keeps the size, and says what Auto would do.
  Advice,
};

/// A kernel that its options would let change size.
struct Candidate {
  Function *Kernel;
  Request Wish;
  WorkgroupSizes Groups;
  std::optional<WaveBlocker> Blocker;
  std::optional<KernelCost> Wave32, Wave64;
  /// Whether Wave64 is the cost of wave64 code, and no estimate.
  bool IsCompiled = false;
  /// Whether a trial could still change the decision.
  bool IsOpen = true;
  bool WarnedInWave32 = false;
  /// Its launch adds LDS, and no option says how much.
  bool HasUnknownLds = false;
  /// Why it keeps its size; empty while it may still switch.
  std::string Objection;

  /// Per work-item, with no credit for hiding latency.
  Cycles wave64Cycles() const;
  double gain() const { return 1 - wave64Cycles() / Wave32->PerWorkItem; }
};

class WaveSelector {
public:
  WaveSelector(Module &M, TrialCompiler &Trials, bool OutputHoldsOneSize)
      : M(M), Trials(Trials), TM(Trials.target()),
        OutputHoldsOneSize(OutputHoldsOneSize) {}

  bool run();

private:
  std::optional<Request> requestOf(const Function &Kernel) const;
  void screen(Function &Kernel);
  void runTrial(unsigned WaveSize);
  OptimizationRemarkMissed keeps(StringRef Name, const Function &Kernel,
                                 const Instruction *At = nullptr) const;
  void explain(const Candidate &C) const;

  Module &M;
  TrialCompiler &Trials;
  const TargetMachine &TM;
  bool OutputHoldsOneSize;
  std::vector<Candidate> Candidates;
};
} // namespace

/// The HIP and OpenMP runtimes tell host code that a wave has 32 lanes. Module
/// flags reach every LTO partition, which the global may not. Triton launches
/// through HIP, and its modules have MLIR's name.
static bool isOffloadModule(const Module &M) {
  return M.getModuleFlag("amdgpu_printf_kind") ||
         M.getModuleFlag("openmp-device") ||
         M.getSourceFileName() == "LLVMDialectModule" ||
         any_of(M.globals(), [](const GlobalVariable &G) {
           return G.getName().starts_with("__hip_cuid_");
         });
}

static bool isOffloadKernel(const Function &Kernel) {
  return !Kernel.hasMetadata("kernel_arg_addr_space") &&
         isOffloadModule(*Kernel.getParent());
}

/// The time that one work-item takes on the busiest ALU.
static Cycles issueCycles(const KernelCost &Cost) {
  return std::max({Cost.Busy[Unit::Valu], Cost.Busy[Unit::Trans],
                   Cost.Busy[Unit::Salu]}) /
         (Cost.WaveSize * Cost.LaneUse);
}

static bool isBoundByIssue(const KernelCost &Cost) {
  return !Cost.Memory.IsMemoryBound &&
         is_contained({Bottleneck::Valu, Bottleneck::Fp64, Bottleneck::Wmma,
                       Bottleneck::Trans, Bottleneck::Salu},
                      Cost.Limit);
}

Cycles Candidate::wave64Cycles() const {
  Cycles Saved = issueCycles(*Wave32) - issueCycles(*Wave64);
  if (!isBoundByIssue(*Wave32))
    Saved = std::min(Saved, 0.0);
  return std::max(Wave64->PerWorkItem, Wave32->PerWorkItem - Saved);
}

/// What most likely holds wave64 back, for a remark.
static std::string handicapOf(const Candidate &C) {
  const KernelCost &Narrow = *C.Wave32, &Wide = *C.Wave64;
  if (Wide.LaneUse < Narrow.LaneUse)
    return formatv("a workgroup of {0} leaves lanes empty", Wide.WorkgroupSize);
  if (Narrow.Memory.IsMemoryBound)
    return "it is memory-bound";
  if (!isBoundByIssue(Narrow))
    return ("it is limited by " + describe(Narrow.Limit)).str();
  if (Narrow.HasDivergentLoop)
    return "it has a divergent loop";
  if (issueCycles(Wide) > (1 - RequiredGain) * issueCycles(Narrow))
    return "it saves too few issue cycles";
  return ("wave64 would be limited by " + describe(Wide.Limit)).str();
}

static std::string costObjection(const Candidate &C, double Threshold) {
  if (C.Wave64->ScratchBytes > C.Wave32->ScratchBytes)
    return formatv("wave64 would raise scratch from {0} to {1} bytes",
                   C.Wave32->ScratchBytes, C.Wave64->ScratchBytes);
  if (const Occupancy &Resident = C.Wave64->Resident;
      Resident.Waves < TrustedWaves && Resident.Limit == OccupancyLimit::Vgprs)
    return formatv("{0} VGPRs leave room for only {1} waves in wave64, too few "
                   "to count on a gain",
                   C.Wave64->Vgprs, Resident.Waves);
  if (C.gain() >= Threshold)
    return "";
  return formatv("wave64 does not gain {0:P0} ({1})", RequiredGain,
                 handicapOf(C));
}

/// Only the data tell how unevenly lanes leave a loop, so a gain must hold for
/// any trip counts.
static KernelCost costInWave64(const Trial &Done) {
  if (Done.Cost.WaveSize == 64 && !Done.Cost.HasDivergentLoop)
    return Done.Cost;
  CostOptions Options = Done.Launch;
  Options.WaveSize = 64;
  Options.WorstCaseDivergentLoops = true;
  return costKernel(*Done.Object, *Done.Code, Options);
}

/// Whether wave64 code could need other memory or many more registers than the
/// wave32 code with this cost. Which arrays LLVM keeps in registers depends on
/// the wave size, lane masks double, and no wave64 kernel is held below 64
/// VGPRs unless an attribute says so.
static bool maySpillInWave64(const Function &Kernel, const KernelCost &Wave32) {
  constexpr unsigned FewVgprs = 32, FewSgprs = 72;
  auto UsesStack = [](const Instruction &I) {
    return isa<AllocaInst>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
  };
  return Wave32.Vgprs > FewVgprs || Wave32.Sgprs > FewSgprs ||
         Wave32.ScratchBytes || any_of(instructions(Kernel), UsesStack) ||
         Kernel.hasFnAttribute("amdgpu-waves-per-eu") ||
         Kernel.hasFnAttribute("amdgpu-num-vgpr") ||
         Kernel.hasFnAttribute("amdgpu-num-sgpr");
}

static bool takesDynamicLds(const DecodedFunction &Code) {
  return Code.Kernel &&
         any_of(Code.Kernel->Arguments, [](const KernelArgument &Argument) {
           return Argument.ValueKind == "dynamic_shared_pointer" ||
                  Argument.ValueKind == "hidden_dynamic_lds_size";
         });
}

static void judgeWave32(Candidate &C, const Trial &Own) {
  C.HasUnknownLds =
      takesDynamicLds(*Own.Code) && !optionsOrOff(*C.Kernel).DynamicLdsBytes;
  C.Wave32 = Own.Cost;
  C.Wave64 = costInWave64(Own);
  C.WarnedInWave32 = Own.Warned;
  C.Objection = costObjection(C, PromisingGain);
  if (C.Objection.empty() && hasSlowWave64HazardSearch(*Own.Object, *Own.Code))
    C.Objection = "it has so many branches in a row that LLVM's search for "
                  "wave64 hazards would be slow (wave=64 switches anyway)";
  C.IsOpen = C.gain() < ClearGain || maySpillInWave64(*C.Kernel, *C.Wave32);
}

static void judgeWave64(Candidate &C, const Trial &Other) {
  C.Wave64 = costInWave64(Other);
  C.IsCompiled = true;
  C.Objection = Other.Warned && !C.WarnedInWave32
                    ? "wave64 would miss its amdgpu-waves-per-eu"
                    : costObjection(C, RequiredGain);
}

std::optional<Request> WaveSelector::requestOf(const Function &Kernel) const {
  std::optional<WaveMode> Mode = optionsOrOff(Kernel).Wave;
  bool IsWave32 = waveSizeOf(Kernel, &TM) == 32;
  if (Mode == (IsWave32 ? WaveMode::Wave64 : WaveMode::Wave32))
    return Request::Forced;
  if (!IsWave32 || Mode.value_or(WaveMode::Auto) != WaveMode::Auto)
    return std::nullopt;
  if (Mode || !isOffloadKernel(Kernel))
    return Request::Auto;
  if (wantsMissedRemarks(M.getContext(), WaveSelectName))
    return Request::Advice;
  return std::nullopt;
}

OptimizationRemarkMissed WaveSelector::keeps(StringRef Name,
                                             const Function &Kernel,
                                             const Instruction *At) const {
  auto Remark =
      remarkOn<OptimizationRemarkMissed>(WaveSelectName, Name, Kernel, At);
  Remark << " keeps wave"
         << figure("WaveSize", waveSizeOf(Kernel, &TM), "{0:F0}") << ": ";
  return Remark;
}

void WaveSelector::screen(Function &Kernel) {
  std::optional<Request> Wish = requestOf(Kernel);
  OptPassGate &Gate = M.getContext().getOptPassGate();
  if (!Wish || (Gate.isEnabled() &&
                !Gate.shouldRunPass(WaveSelectName, Kernel.getName())))
    return;
  Candidate C{&Kernel, *Wish, workgroupSizesOf(Kernel),
              findWaveBlocker(Kernel, TM)};
  if (C.Blocker)
    C.Objection = C.Blocker->Reason;
  else if (*Wish != Request::Forced &&
           (Kernel.hasOptNone() || TM.getOptLevel() == CodeGenOptLevel::None))
    C.Objection = "it is not being optimised";
  else if (*Wish != Request::Forced && C.Groups.Expected <= 32)
    C.Objection = formatv("a workgroup of {0} leaves lanes empty in wave64",
                          C.Groups.Expected);
  else if (*Wish == Request::Auto && isOffloadKernel(Kernel) &&
           C.Groups.Source == WorkgroupSizes::Default)
    C.Objection = "wave=auto needs the size of a workgroup in HIP; state it "
                  "with __launch_bounds__ or the option group=N";
  else if (*Wish != Request::Advice && OutputHoldsOneSize)
    C.Objection = "clang could not assemble its own output; compile without "
                  "-S and -save-temps to switch";
  Candidates.push_back(std::move(C));
}

void WaveSelector::runTrial(unsigned WaveSize) {
  MapVector<Function *, Candidate *> Chosen;
  for (Candidate &C : Candidates)
    if (C.Objection.empty() && C.IsOpen && C.Wish != Request::Forced)
      Chosen[C.Kernel] = &C;
  auto Judge = [&](Function &Kernel, Expected<const Trial &> Done) {
    Candidate &C = *Chosen[&Kernel];
    if (!Done)
      C.Objection = "no trial compilation: " + toString(Done.takeError());
    else if (WaveSize == 32)
      judgeWave32(C, *Done);
    else
      judgeWave64(C, *Done);
  };
  if (WaveSize == 32)
    Trials.compile(to_vector(Chosen.keys()), Judge);
  else
    Trials.compile(
        to_vector(Chosen.keys()),
        [&](const Function &, Function &Copy) { switchWaveSize(Copy, &TM); },
        Judge);
}

static void addCosts(DiagnosticInfoOptimizationBase &Remark,
                     const Candidate &C) {
  if (!C.Wave32)
    return;
  Remark << "; modelled cycles per work-item: "
         << figure("Wave32Cycles", C.Wave32->PerWorkItem) << " in wave32, "
         << figure("Wave64Cycles", C.wave64Cycles()) << " in wave64"
         << (C.Wave64->HasDivergentLoop ? " at worst" : "")
         << (C.IsCompiled ? "" : " (estimated from the wave32 code)");
  if (C.Groups.Source != WorkgroupSizes::Exact)
    Remark << "; assumes workgroups of "
           << figure("WorkgroupSize", C.Groups.Expected, "{0:F0}")
           << " (the option group=N gives the real size)";
  if (C.HasUnknownLds)
    Remark << "; assumes no dynamic LDS (the option dynamic-lds=BYTES gives "
              "the real size)";
}

void WaveSelector::explain(const Candidate &C) const {
  const Function &Kernel = *C.Kernel;
  if (C.Blocker) {
    const Instruction *At = C.Blocker->At;
    OptimizationRemarkMissed Remark = keeps("Unsafe", Kernel, At);
    Remark << C.Objection;
    if (At && At->getFunction() != &Kernel)
      Remark << " (in '" << At->getFunction()->getName() << "')";
    M.getContext().diagnose(Remark);
    return;
  }
  if (!C.Objection.empty() || C.Wish == Request::Advice) {
    OptimizationRemarkMissed Remark =
        keeps(C.Objection.empty() ? "KeptByDefault" : "Kept", Kernel);
    if (C.Objection.empty())
      Remark << "wave=keep is the default for HIP and OpenMP; wave=auto would "
                "gain "
             << figure("Gain", C.gain(), "{0:P0}")
             << (C.Groups.Source == WorkgroupSizes::Default
                     ? " once the size of a workgroup is stated"
                     : "");
    Remark << C.Objection;
    addCosts(Remark, C);
    M.getContext().diagnose(Remark);
    return;
  }
  auto Remark =
      remarkOn<OptimizationRemark>(WaveSelectName, "Switched", Kernel);
  Remark << " switches to wave"
         << figure("WaveSize", waveSizeOf(Kernel, &TM), "{0:F0}");
  if (C.Wish == Request::Forced)
    Remark << ", as its options ask";
  else
    Remark << " and gains " << figure("Gain", C.gain(), "{0:P0}");
  addCosts(Remark, C);
  M.getContext().diagnose(Remark);
}

bool WaveSelector::run() {
  for (Function *Kernel : gfx11Kernels(M, TM))
    screen(*Kernel);
  runTrial(32);
  runTrial(64);

  bool Changed = false;
  for (const Candidate &C : Candidates) {
    if (C.Objection.empty() && C.Wish != Request::Advice) {
      assert(!C.Blocker && "an unsafe kernel must keep its size");
      ++NumSwitched;
      switchWaveSize(*C.Kernel, &TM);
      Changed = true;
    }
    explain(C);
  }
  return Changed;
}

bool tandem::selectWaveSizesForAssembly(Module &M, const TargetMachine &TM) {
  // Wave64 has no spelling for pairs, or for masks in odd registers.
  if (TM.getTargetFeatureString().contains("+wavefrontsize64"))
    return false;
  M.getOrInsertNamedMetadata(SizesChosenMark);
  TrialCompiler Trials(TM);
  return WaveSelector(M, Trials, /*OutputHoldsOneSize=*/false).run();
}

static bool reachesWmma(Function &Root) {
  return any_of(reachableFunctions(Root), [](const Function *F) {
    return F->getName().starts_with("llvm.amdgcn.wmma.");
  });
}

bool tandem::selectWaveSizes(Module &M, TrialCompiler &Trials) {
  const TargetMachine &TM = Trials.target();
  bool Changed = !M.getNamedMetadata(SizesChosenMark) &&
                 WaveSelector(M, Trials, writesAssemblyForClang(TM)).run();
  // The WMMA lowering has yet to give these a size.
  auto IsUndecided = [&](const Function &F) {
    return !namedWaveSize(F, &TM) && optionsOrOff(F).Wmma != WmmaMode::Keep &&
           reachesWmma(const_cast<Function &>(F));
  };
  return matchCalleeWaveSizes(M, &TM, IsUndecided) || Changed;
}

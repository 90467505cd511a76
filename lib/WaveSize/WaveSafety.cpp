//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A kernel may change size if no work-item can tell which others share its
/// wave. It could tell by an operation across lanes, by waiting for a
/// work-item that then shares its program counter, or by a barrier, which
/// counts waves.
///
/// A shuffle within 32 lanes does not tell, because each half of a wave64 wave
/// holds the work-items of one wave32 wave. The same of them are active at the
/// shuffle: LLVM structures uniform and divergent branches alike, so where
/// lanes meet again does not depend on the size.
//===----------------------------------------------------------------------===//

#include "WaveSafety.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Calls.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

using FunctionSet = SetVector<Function *>;
using BlockSet = SmallPtrSet<const BasicBlock *, 16>;

// In these lists, a name also stands for all that continue it with a dot.
// clang-format off
/// amdgcn intrinsics whose effect depends on the work-item's own operands and
/// on its workgroup alone.
static constexpr StringLiteral LaneLocalIntrinsics[] = {
    "addrspacecast.nonnull", "alignbyte", "class", "cos", "cubeid", "cubema",
    "cubesc", "cubetc", "cvt", "dispatch", "div", "exp2", "fdiv.fast", "fdot2",
    "fma.legacy", "fmad.ftz", "fmed3", "fmul.legacy", "fract", "frexp",
    "groupstaticsize", "iglp.opt", "image.atomic", "image.getresinfo",
    "image.load", "image.sample.d", "image.sample.l", "image.sample.lz",
    "image.store", "implicitarg.ptr", "is.private", "is.shared",
    "kernarg.segment.ptr", "lds.kernel.id", "lerp", "log", "make.buffer.rsrc",
    "mqsad", "msad", "mul", "mulhi", "perm", "qsad", "queue.ptr", "rcp", "rsq",
    "s.barrier", "sad", "sbfe", "sched", "sdot2", "sdot4", "sdot8", "sffbh",
    "sin", "sqrt", "sudot4", "sudot8", "trig.preop", "ubfe", "udot2", "udot4",
    "udot8", "wavefrontsize", "workgroup.id", "workitem.id"};

/// Target-independent intrinsics that are allowed besides plain arithmetic.
static constexpr StringLiteral GenericIntrinsics[] = {
    "assume", "dbg", "debugtrap", "donothing", "expect",
    "experimental.constrained", "experimental.noalias.scope.decl", "fake.use",
    "invariant", "is.constant", "lifetime", "masked", "memcpy", "memmove",
    "memset", "prefetch", "ptr.annotation", "sideeffect", "trap", "ubsantrap",
    "var.annotation"};

/// These only word the reason for a refusal.
static constexpr StringLiteral CrossLaneIntrinsics[] = {
    "ballot", "ds.append", "ds.bpermute", "ds.consume", "ds.permute",
    "ds.swizzle", "fcmp", "icmp", "inverse.ballot", "mov.dpp", "mov.dpp8",
    "permlane16", "permlane64", "permlanex16", "readfirstlane", "readlane",
    "set.inactive", "softwqm", "strict", "update.dpp", "wave.reduce",
    "wave.shuffle", "wqm", "writelane", "wwm"};
// clang-format on

static bool isListed(StringRef Name, ArrayRef<StringLiteral> List) {
  return any_of(List, [&](StringRef Entry) {
    return Name.starts_with(Entry) &&
           (Name.size() == Entry.size() || Name[Entry.size()] == '.');
  });
}

/// What follows "llvm.amdgcn." if \p I calls such an intrinsic; else empty.
static StringRef amdgcnName(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  return Name.consume_front("llvm.amdgcn.") ? Name : "";
}

/// A buffer resource can add the lane number to each address, so its flags
/// must be in sight.
static bool usesPlainBuffer(const CallBase &Call) {
  constexpr unsigned SwizzleBits = 3u << 14, AddLaneIdBit = 1u << 23;
  const Use *Resource = find_if(
      Call.args(), [](const Use &U) { return U->getType()->isPointerTy(); });
  const auto *Make = dyn_cast<IntrinsicInst>(Resource->get());
  if (!Make || Make->getIntrinsicID() != Intrinsic::amdgcn_make_buffer_rsrc)
    return false;
  const auto *Stride = dyn_cast<ConstantInt>(Make->getArgOperand(1));
  const auto *Flags = dyn_cast<ConstantInt>(Make->getArgOperand(3));
  return Stride && Flags && !(Stride->getZExtValue() & SwizzleBits) &&
         !(Flags->getZExtValue() & AddLaneIdBit);
}

/// Whether \p Call is a shuffle that does in each half of a wave64 wave what it
/// does in a wave32 wave.
static bool staysWithin32Lanes(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::amdgcn_ds_bpermute:
  case Intrinsic::amdgcn_ds_permute:
  case Intrinsic::amdgcn_ds_swizzle:
  case Intrinsic::amdgcn_mov_dpp8:
    return true;
  case Intrinsic::amdgcn_mov_dpp:
  case Intrinsic::amdgcn_update_dpp: {
    // Each half has two bits of the row mask.
    uint64_t Rows = cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 3))
                        ->getZExtValue();
    return (Rows & 3) == Rows >> 2;
  }
  case Intrinsic::amdgcn_permlane16:
  case Intrinsic::amdgcn_permlanex16:
    // Variable selectors come from one lane of the whole wave, and what an
    // inactive lane holds depends on the choice of registers.
    return isa<ConstantInt>(Call.getArgOperand(2)) &&
           isa<ConstantInt>(Call.getArgOperand(3)) &&
           cast<ConstantInt>(Call.getArgOperand(4))->isZero();
  default:
    return false;
  }
}

static bool isAllowed(const IntrinsicInst &Call) {
  const Function &Callee = *Call.getCalledFunction();
  if (!Callee.isTargetIntrinsic())
    return (Callee.isSpeculatable() && Callee.doesNotAccessMemory()) ||
           isListed(Callee.getName().substr(strlen("llvm.")),
                    GenericIntrinsics);
  StringRef Name = amdgcnName(Call);
  if (Name.consume_front("raw.ptr.buffer."))
    return !Name.starts_with("load.lds") && usesPlainBuffer(Call);
  return isListed(Name, LaneLocalIntrinsics) || staysWithin32Lanes(Call);
}

static StringRef describeIntrinsic(StringRef Name) {
  if (isListed(Name, CrossLaneIntrinsics))
    return "is a cross-lane operation";
  if (isListed(Name, {"mbcnt", "wave.id", "s.get.waveid"}))
    return "reads the lane or wave number";
  if (Name == "wave.barrier")
    return "is a wave barrier";
  if (isListed(Name, {"ds.gws"}))
    return "is a grid sync";
  if (isListed(Name, {"wmma"}))
    return "is a WMMA of a fixed shape";
  return "is not known to be independent of the wave size";
}

static bool isBarrier(const Instruction &I) {
  return isListed(amdgcnName(I), {"s.barrier"});
}

static SmallVector<unsigned, 2> accessedAddressSpaces(const Instruction &I) {
  SmallVector<unsigned, 2> Spaces;
  if (I.mayReadOrWriteMemory())
    for (const Value *Operand : I.operands())
      if (Operand->getType()->isPtrOrPtrVectorTy() && !isa<Function>(Operand))
        Spaces.push_back(Operand->getType()->getPointerAddressSpace());
  return Spaces;
}

/// Whether \p I is meant to exchange a value with another work-item without a
/// barrier.
static bool communicates(const Instruction &I) {
  StringRef Name = amdgcnName(I);
  if (Name.starts_with("image.") || Name.starts_with("raw.ptr.buffer.")) {
    const auto &Call = cast<CallBase>(I);
    const auto *CachePolicy =
        dyn_cast<Constant>(Call.getArgOperand(Call.arg_size() - 1));
    return Name.contains(".atomic.") || !CachePolicy ||
           !CachePolicy->isNullValue();
  }
  return (I.isAtomic() || I.isVolatile()) &&
         any_of(accessedAddressSpaces(I), [](unsigned Space) {
           return Space != AMDGPUAS::PRIVATE_ADDRESS;
         });
}

static BlockSet blocksInCycles(const Function &F) {
  BlockSet Result;
  for (auto It = scc_begin(&F); !It.isAtEnd(); ++It)
    if (It.hasCycle())
      Result.insert_range(*It);
  return Result;
}

/// The blocks whose branches decide, directly or through other branches,
/// whether one of \p Blocks runs.
static BlockSet controllersOf(const SmallPtrSetImpl<BasicBlock *> &Blocks,
                              PostDominatorTree &PostDominators) {
  ReverseIDFCalculator Frontier(PostDominators);
  Frontier.setDefiningBlocks(Blocks);
  SmallVector<BasicBlock *> Controllers;
  Frontier.calculate(Controllers);
  return {from_range, Controllers};
}

namespace {
/// What would be uniform in wave64. A test of `id / 32` is so only in wave32.
class Wave64Uniformity {
public:
  Wave64Uniformity(Function &F, const TargetMachine &TM)
      : Analyses(uniformityAnalyses(TM)) {
    AttributeList Old = F.getAttributes();
    setWaveSize(F, 64, &TM);
    Info = &Analyses.getResult<UniformityInfoAnalysis>(F);
    F.setAttributes(Old);
  }
  UniformityInfo *operator->() const { return Info; }

private:
  FunctionAnalysisManager Analyses;
  UniformityInfo *Info;
};

class BlockerSearch {
public:
  BlockerSearch(Function &Kernel, const TargetMachine &TM)
      : TM(TM), OldSize(waveSizeOf(Kernel, &TM)),
        Functions(reachableFunctions(Kernel)) {
    Functions.remove_if([](Function *F) { return F->isDeclaration(); });
    for (const Function *F : Functions)
      for (const BasicBlock &B : *F)
        if (any_of(B, isBarrier))
          BarrierBlocks.insert(&B);
  }

  std::optional<WaveBlocker> run() const;

private:
  std::string checkCall(const CallBase &Call) const;
  std::string check(const Instruction &I) const;
  bool mayPoll(const Instruction &I) const;
  FunctionSet functionsWith(function_ref<bool(const Instruction &)> Test) const;
  std::optional<WaveBlocker> findWait() const;
  std::optional<WaveBlocker> findUniformPermute() const;
  std::optional<WaveBlocker> findDivergentBarrier() const;
  const Instruction *divergentBarrierIn(Function &F,
                                        const FunctionSet &WithBarrier) const;

  const TargetMachine &TM;
  unsigned OldSize;
  FunctionSet Functions;
  BlockSet BarrierBlocks;
};
} // namespace

/// The empty string if the call is harmless.
std::string BlockerSearch::checkCall(const CallBase &Call) const {
  if (Call.isInlineAsm())
    return "inline asm may depend on the wave size";
  // switchWaveSize() keeps the value of these, but only in the kernel itself.
  if (OldSize == 32 && Call.getFunction() == Functions.front() &&
      isPartOfLaneNumber(Call))
    return "";
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call))
    return isAllowed(*Intrinsic) ? ""
                                 : (Call.getCalledFunction()->getName() + " " +
                                    describeIntrinsic(amdgcnName(Call)))
                                       .str();
  const Function *Callee = calleeOf(Call);
  if (!Callee)
    return "an indirect call has an unknown callee";
  std::string Name = "'" + Callee->getName().str() + "'";
  if (Callee->isDeclaration() || !knownCallee(Call))
    return "the body of " + Name + " is unknown until link time";
  if (!chipOf(*Callee, &TM))
    return Name + " is compiled for another processor";
  if (any_of(Callee->args(),
             [](const Argument &A) { return A.hasInRegAttr(); }))
    return Name + " takes an inreg argument from one lane of the wave";
  Options Own;
  consumeError(
      Own.apply(Callee->getFnAttribute(OptionsAttribute).getValueAsString()));
  if (Own.Wave == WaveMode::Keep ||
      Own.Wave == (OldSize == 32 ? WaveMode::Wave32 : WaveMode::Wave64))
    return "the options of " + Name + " fix its wave size";
  return "";
}

std::string BlockerSearch::check(const Instruction &I) const {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (std::string Reason = checkCall(*Call); !Reason.empty())
      return Reason;
  if (std::optional<SyncScope::ID> Scope = getAtomicSyncScopeID(&I))
    if (I.getContext().getSyncScopeName(*Scope)->starts_with("wavefront"))
      return "a fence or atomic of wavefront scope acts as a wave barrier";
  if (I.hasMetadata("amdgpu.uniform"))
    return "an instruction is declared uniform across the wave";
  if (any_of(accessedAddressSpaces(I), [](unsigned Space) {
        return Space == AMDGPUAS::REGION_ADDRESS ||
               Space == AMDGPUAS::BUFFER_FAT_POINTER ||
               Space > AMDGPUAS::BUFFER_RESOURCE;
      }))
    return "an access to GDS or through a buffer pointer may depend on the "
           "lane number";
  // Work-items that share a wave still do in wave64, but may part in wave32.
  if (OldSize == 64 && communicates(I) && (I.isVolatile() || !I.use_empty()))
    return "a volatile or atomic access may rely on 64 work-items running in "
           "lockstep";
  return "";
}

/// Whether repeating \p I can be a wait for another work-item.
bool BlockerSearch::mayPoll(const Instruction &I) const {
  // A fence makes the plain loads of a loop behave as volatile ones.
  if (isa<FenceInst>(I))
    return !BarrierBlocks.contains(I.getParent());
  return communicates(I) && (!I.use_empty() || isa<MemTransferInst>(I));
}

/// Those with an instruction that passes \p Test, and their callers.
FunctionSet BlockerSearch::functionsWith(
    function_ref<bool(const Instruction &)> Test) const {
  FunctionSet Result;
  for (size_t Before = ~size_t(0); Before != Result.size();) {
    Before = Result.size();
    for (Function *F : reverse(Functions))
      if (!Result.contains(F) &&
          any_of(instructions(*F), [&](const Instruction &I) {
            return Test(I) || Result.contains(calleeOf(I));
          }))
        Result.insert(F);
  }
  return Result;
}

std::optional<WaveBlocker> BlockerSearch::findWait() const {
  FunctionSet Polling =
      functionsWith([&](const Instruction &I) { return mayPoll(I); });
  for (Function *F : Polling) {
    BlockSet Repeated = blocksInCycles(*F);
    // Each callee is followed once, however often it is called.
    FunctionSet Followed;
    for (const Instruction &I : instructions(*F)) {
      bool InLoop = Repeated.contains(I.getParent());
      Function *Callee = calleeOf(I);
      if (Polling.contains(Callee)
              ? InLoop || (Followed.insert(Callee) &&
                           reachableFunctions(*Callee).contains(F))
              : InLoop && mayPoll(I))
        return WaveBlocker{&I, "a loop around a volatile or atomic access or "
                               "a fence may wait for another work-item, and "
                               "deadlock once both share a wave"};
    }
  }
  return std::nullopt;
}

/// LLVM takes a permute of uniform operands for uniform, but it gives zero in a
/// half whose source lane is inactive. Only the data counts, because an index
/// such as `(lane & -32) + 5` folds to a constant later.
std::optional<WaveBlocker> BlockerSearch::findUniformPermute() const {
  auto IsPermute = [](const Instruction &I) {
    return isListed(amdgcnName(I), {"ds.bpermute", "ds.permute"});
  };
  for (Function *F : Functions) {
    if (none_of(instructions(*F), IsPermute))
      continue;
    Wave64Uniformity Uniformity(*F, TM);
    for (const Instruction &I : instructions(*F))
      if (IsPermute(I) && !Uniformity->isDivergentUse(I.getOperandUse(1)))
        return WaveBlocker{&I, "LLVM takes a permute of uniform operands for "
                               "uniform across the wave"};
  }
  return std::nullopt;
}

/// A barrier that some work-items pass while others head for another one works
/// only as long as they are in different waves. One that the others skip for
/// good, by leaving the kernel, works in both sizes.
const Instruction *
BlockerSearch::divergentBarrierIn(Function &F,
                                  const FunctionSet &WithBarrier) const {
  auto Syncs = [&](const Instruction &I) {
    return isBarrier(I) || WithBarrier.contains(calleeOf(I));
  };
  SmallPtrSet<BasicBlock *, 16> Syncing;
  df_iterator_default_set<const BasicBlock *> LeadsToSync;
  for (BasicBlock &B : F) {
    if (any_of(B, Syncs))
      Syncing.insert(&B);
    // After a return, the caller may go on to a barrier.
    if (Syncing.contains(&B) ||
        (isa<ReturnInst>(B.getTerminator()) && &F != Functions.front()))
      for ([[maybe_unused]] const BasicBlock *Earlier :
           inverse_depth_first_ext(&B, LeadsToSync))
        ;
  }
  auto MaySyncLater = [&](const BasicBlock *From) {
    return LeadsToSync.contains(From);
  };

  Wave64Uniformity Uniformity(F, TM);
  PostDominatorTree PostDominators(F);
  // Only these branches reach a barrier before their sides join, so the walk
  // below runs at most once.
  BlockSet Controllers = controllersOf(Syncing, PostDominators);

  for (const BasicBlock &Branch : F) {
    if (!Controllers.contains(&Branch) ||
        !Uniformity->hasDivergentTerminator(Branch) ||
        count_if(successors(&Branch), MaySyncLater) < 2)
      continue;
    const BasicBlock *Join =
        PostDominators.getNode(&Branch)->getIDom()->getBlock();
    df_iterator_default_set<const BasicBlock *> Seen;
    Seen.insert(Join);
    for (const BasicBlock *Side : successors(&Branch))
      for (const BasicBlock *B : depth_first_ext(Side, Seen))
        if (auto It = find_if(*B, Syncs); It != B->end())
          return &*It;
  }
  return nullptr;
}

std::optional<WaveBlocker> BlockerSearch::findDivergentBarrier() const {
  FunctionSet WithBarrier = functionsWith(isBarrier);
  for (Function *F : WithBarrier)
    if (const Instruction *I = divergentBarrierIn(*F, WithBarrier))
      return WaveBlocker{I, "a barrier under divergent control flow may rely "
                            "on which work-items share a wave"};
  return std::nullopt;
}

std::optional<WaveBlocker> BlockerSearch::run() const {
  for (const Function *F : Functions)
    for (const Instruction &I : instructions(*F))
      if (std::string Reason = check(I); !Reason.empty())
        return WaveBlocker{&I, Reason};
  if (std::optional<WaveBlocker> Wait = findWait())
    return Wait;
  if (std::optional<WaveBlocker> Permute = findUniformPermute())
    return Permute;
  return findDivergentBarrier();
}

std::optional<WaveBlocker> tandem::findWaveBlocker(Function &Kernel,
                                                   const TargetMachine &TM) {
  for (StringRef Name : {"intel_reqd_sub_group_size", "reqd_sub_group_size",
                         "required_num_sub_groups"})
    if (Kernel.hasMetadata(Name))
      return WaveBlocker{nullptr, "it requires a sub-group size"};
  return BlockerSearch(Kernel, TM).run();
}

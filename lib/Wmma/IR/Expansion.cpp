//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Expands a WMMA into the chain of dot instructions that the hardware runs.
///
/// A lane has its own column of B and its own elements of C, so only A crosses
/// lanes. Lane row r shifts its copy of A down by r lanes. After that, one
/// row_share of lane e * R brings each lane the row of A for its register e,
/// and the backend folds most of those moves into the dots. Steps go in
/// increasing k from C, which makes f32 results bit-identical to the
/// instruction's.
//===----------------------------------------------------------------------===//

#include "Lanes.h"
#include "Steps.h"
#include "WmmaCall.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#define DEBUG_TYPE "tandem-lower-wmma"

using namespace llvm;
using namespace tandem;

STATISTIC(NumExpanded, "WMMAs expanded into dot instructions");

// DPP controls. Source: RDNA 3 ISA guide, "DPP16".
static constexpr unsigned DppOwnLane = 0xe4;
static constexpr unsigned DppRowShiftLeft = 0x100;
static constexpr unsigned DppRowShare = 0x150;
static constexpr unsigned DppAll = 0xf;

/// In a long block, the most WMMAs that update an accumulator in place. The
/// coalescer's time grows with at least the square of such a chain.
static constexpr unsigned MaxChainInPlace = 8;

/// Marks a deferred WMMA that needs no whole-wave mode.
static constexpr StringLiteral AllActiveMetadata = "tandem.wmma.all.active";

namespace {

/// One value per VGPR.
using Registers = SmallVector<Value *, 8>;

enum class LaneAccess : uint8_t {
  None, ///< A is the same in every lane.
  /// Every lane that was launched is active. The others do no harm: they are
  /// the last ones, and a row of A only passes through lanes below its own.
  AllActive,
  WholeWave, ///< Lanes may be off, and have to be switched on.
  /// As WholeWave, for an A that is defined for the same lanes as the WMMA.
  WholeWaveLocalA,
};

class Expander {
public:
  Expander(WmmaCall W, DotFamily Family, LaneAccess Access)
      : W(W), Family(Family), Access(Access), Builder(&W.call()),
        LaneRows(W.waveSize() / WmmaSide) {}

  /// Builds D in front of the call. With \p EndsChain, D does not share the
  /// registers of C.
  Value *expand(bool EndsChain);
  void describeCost(OptimizationRemark &Remark) const;

private:
  bool isWholeWave() const { return Access >= LaneAccess::WholeWave; }
  bool updatesInPlace() const;
  Registers split(Value *Vector);
  Registers readAccumulators();
  Value *writeAccumulators(const Registers &Sums);
  Registers readRowsOfA();
  void stopWholeWaveAt(Registers &Values);

  Value *dpp(Value *Old, Value *Source, unsigned Control, unsigned RowMask);
  Value *alignRows(Value *A, const Registers &Sums);
  Value *rowFor(Value *A, unsigned Register);

  void addFloatStep(Value *A, Value *B, Registers &Sums);
  void addBf16StepInFp32(Value *A, Value *B, Registers &Sums);
  void addIntegerStep(Value *A, Value *B, Registers &Sums);
  Registers saturationStepsOf(Value *B);
  Value *integerDot(Value *A, Value *B, Value *Sum, bool Clamp);
  Value *arithmetic(Intrinsic::ID ID, Type *Result, ArrayRef<Value *> Args);
  CallInst *markIfFirst(CallInst *Call);

  WmmaCall W;
  DotFamily Family;
  LaneAccess Access;
  IRBuilder<> Builder;
  unsigned LaneRows;
  unsigned NumArithmetic = 0, NumMoves = 0;
  bool IsStartMarked = false;
};

} // namespace

Registers Expander::split(Value *Vector) {
  unsigned Count = Vector->getType()->getPrimitiveSizeInBits() / 32;
  Value *Words = Builder.CreateBitCast(
      Vector, FixedVectorType::get(Builder.getInt32Ty(), Count));
  Registers Result;
  for (unsigned I = 0; I < Count; ++I)
    Result.push_back(Builder.CreateExtractElement(Words, I));
  return Result;
}

/// 16-bit accumulators are summed in f32 and rounded once.
Registers Expander::readAccumulators() {
  Registers Sums;
  for (unsigned E = 0; E < W.accumulatorRegisters(); ++E) {
    // Sums pass from one expansion to the next as scalars. The coalescer is
    // very slow on a long chain of tuples that are updated in place.
    unsigned Index = W.isNarrow() ? 2 * E + W.half() : E;
    Value *Sum = findScalarElement(W.c(), Index);
    if (!Sum)
      Sum = Builder.CreateExtractElement(W.c(), Index);
    if (W.isNarrow() && W.input() == WmmaInput::Bf16)
      Sum = Builder.CreateBitCast(Sum, Builder.getBFloatTy());
    if (W.isNarrow())
      Sum = Builder.CreateFPExt(Sum, Builder.getFloatTy());
    Sums.push_back(Sum);
  }
  return Sums;
}

/// The untied forms keep the other halves of C too, as they do in place.
Value *Expander::writeAccumulators(const Registers &Sums) {
  Value *D = W.isNarrow() ? W.c().get() : PoisonValue::get(W.c()->getType());
  Type *Narrow =
      W.input() == WmmaInput::F16 ? Builder.getHalfTy() : Builder.getBFloatTy();
  for (unsigned E = 0; E < Sums.size(); ++E) {
    Value *Sum = Sums[E];
    if (W.isNarrow())
      Sum = Builder.CreateBitCast(Builder.CreateFPTrunc(Sum, Narrow),
                                  D->getType()->getScalarType());
    D = Builder.CreateInsertElement(D, Sum,
                                    W.isNarrow() ? 2 * E + W.half() : E);
  }
  return D;
}

/// LLVM runs all that feeds a strict.wwm with every lane on, even a load that a
/// bounds check guards. It stops at set.inactive, so \p Values pass through
/// one.
void Expander::stopWholeWaveAt(Registers &Values) {
  for (Value *&V : Values)
    if (!isa<Constant>(V))
      V = Builder.CreateIntrinsic(V->getType(), Intrinsic::amdgcn_set_inactive,
                                  {V, PoisonValue::get(V->getType())});
}

Registers Expander::readRowsOfA() {
  if (!isWholeWave())
    return split(W.a());
  // Where A is defined, the lanes that hold it are still on.
  IRBuilder<>::InsertPointGuard Guard(Builder);
  if (Access == LaneAccess::WholeWave) {
    if (auto *Definition = dyn_cast<Instruction>(W.a()))
      Builder.SetInsertPoint(*Definition->getInsertionPointAfterDef());
    else
      Builder.SetInsertPointPastAllocas(W.call().getFunction());
  }
  Registers A = split(W.a());
  stopWholeWaveAt(A);
  return A;
}

CallInst *Expander::markIfFirst(CallInst *Call) {
  if (!std::exchange(IsStartMarked, true))
    Call->setMetadata(ExpansionStartMetadata,
                      MDNode::get(Call->getContext(), {}));
  return Call;
}

Value *Expander::dpp(Value *Old, Value *Source, unsigned Control,
                     unsigned RowMask) {
  ++NumMoves;
  return Builder.CreateIntrinsic(
      Source->getType(), Intrinsic::amdgcn_update_dpp,
      {Old, Source, Builder.getInt32(Control), Builder.getInt32(RowMask),
       Builder.getInt32(DppAll), Builder.getInt1(isa<PoisonValue>(Old))});
}

Value *Expander::alignRows(Value *A, const Registers &Sums) {
  if (Access == LaneAccess::None)
    return A;
  // All 64 rows would be live at once if WMMAs with the same A shared their
  // moves, or if the scheduler hoisted them. An empty asm makes this A a value
  // of its own, which is not ready before the sums are.
  SmallVector<Value *> Inputs{A};
  SmallVector<Type *> Types{A->getType()};
  std::string Constraints = "=v,0";
  for (Value *Sum : Sums)
    if (!isa<Constant>(Sum)) {
      Inputs.push_back(Sum);
      Types.push_back(Sum->getType());
      Constraints += ",v";
    }
  CallInst *Own = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(A->getType(), Types, false), "",
                     Constraints, /*hasSideEffects=*/true),
      Inputs);
  Own->setOnlyAccessesInaccessibleMemory();
  Own->setDoesNotThrow();
  Own->setConvergent();
  markIfFirst(Own);
  A = dpp(Own, Own, DppRowShiftLeft + 1, 0b1010);
  return LaneRows == 2 ? A : dpp(A, A, DppRowShiftLeft + 2, 0b1100);
}

Value *Expander::rowFor(Value *A, unsigned Register) {
  if (Access == LaneAccess::None)
    return A;
  return dpp(PoisonValue::get(A->getType()), A,
             DppRowShare + Register * LaneRows, DppAll);
}

Value *Expander::arithmetic(Intrinsic::ID ID, Type *Result,
                            ArrayRef<Value *> Args) {
  ++NumArithmetic;
  CallInst *Call = Builder.CreateIntrinsic(Result, ID, Args);
  // Like the WMMA, it stays in its block. LLVM's sinking pass would otherwise
  // compare each dot with every store and asm after it, in quadratic time.
  Call->setConvergent();
  return markIfFirst(Call);
}

void Expander::addFloatStep(Value *A, Value *B, Registers &Sums) {
  bool IsF16 = W.input() == WmmaInput::F16;
  auto *Pair = FixedVectorType::get(
      IsF16 ? Builder.getHalfTy() : Builder.getBFloatTy(), 2);
  A = Builder.CreateBitCast(A, Pair);
  B = Builder.CreateBitCast(B, Pair);
  for (auto [E, Sum] : enumerate(Sums))
    Sum = arithmetic(
        IsF16 ? Intrinsic::amdgcn_fdot2 : Intrinsic::amdgcn_fdot2_f32_bf16,
        Sum->getType(), {rowFor(A, E), B, Sum, Builder.getFalse()});
}

void Expander::addBf16StepInFp32(Value *A, Value *B, Registers &Sums) {
  Type *Float = Builder.getFloatTy();
  for (bool High : {false, true}) {
    auto Widen = [&](Value *Pair) {
      ++NumArithmetic;
      return Builder.CreateBitCast(High ? Builder.CreateAnd(Pair, 0xffff0000)
                                        : Builder.CreateShl(Pair, 16),
                                   Float);
    };
    Value *WideA = Widen(A), *WideB = Widen(B);
    for (auto [E, Sum] : enumerate(Sums))
      Sum = arithmetic(Intrinsic::fma, Float, {rowFor(WideA, E), WideB, Sum});
  }
}

/// On gfx10, A is read with the signedness of B.
Value *Expander::integerDot(Value *A, Value *B, Value *Sum, bool Clamp) {
  bool IsInt8 = W.input() == WmmaInput::Int8;
  Type *Int = Sum->getType();
  if (Family == DotFamily::Gfx11)
    return arithmetic(
        IsInt8 ? Intrinsic::amdgcn_sudot4 : Intrinsic::amdgcn_sudot8, Int,
        {Builder.getInt1(W.isSignedA()), A, Builder.getInt1(W.isSignedB()), B,
         Sum, Builder.getInt1(Clamp)});
  Intrinsic::ID Signed =
      IsInt8 ? Intrinsic::amdgcn_sdot4 : Intrinsic::amdgcn_sdot8;
  Intrinsic::ID Unsigned =
      IsInt8 ? Intrinsic::amdgcn_udot4 : Intrinsic::amdgcn_udot8;
  return arithmetic(W.isSignedB() ? Signed : Unsigned, Int,
                    {A, B, Sum, Builder.getInt1(Clamp)});
}

/// With `clamp`, the hardware saturates after each half of a register, so B is
/// split into two values that have zeros in the other half. (AMD's simulator
/// rocjitsu.) Unsigned products only raise the sum, and need no split.
Registers Expander::saturationStepsOf(Value *B) {
  if (!W.clamps() || (!W.isSignedA() && !W.isSignedB()))
    return {B};
  NumArithmetic += 2;
  return {Builder.CreateAnd(B, 0x0000ffff), Builder.CreateAnd(B, 0xffff0000)};
}

void Expander::addIntegerStep(Value *A, Value *B, Registers &Sums) {
  // gfx10 has no dot for mixed signs. Flipping the top bits gives A the
  // signedness of B, and adds those bits to each element. Their product with B
  // is taken off again.
  bool FlipsA = Family == DotFamily::Gfx10 && W.isSignedA() != W.isSignedB();
  Value *TopBits =
      Builder.getInt32(W.input() == WmmaInput::Int8 ? 0x80808080 : 0x88888888);
  if (FlipsA) {
    A = Builder.CreateXor(A, TopBits);
    ++NumArithmetic;
  }
  // The clamp of gfx10's unsigned dot is unsigned, unlike the WMMA's.
  bool AddsSeparately =
      FlipsA || (Family == DotFamily::Gfx10 && !W.isSignedB() && W.clamps());

  Registers Rows(Sums.size());
  for (Value *Part : saturationStepsOf(B)) {
    Value *Start = Builder.getInt32(0);
    if (FlipsA) {
      Start =
          Builder.CreateNeg(integerDot(TopBits, Part, Start, /*Clamp=*/false));
      ++NumArithmetic;
    }
    for (auto [E, Row, Sum] : enumerate(Rows, Sums)) {
      if (!Row)
        Row = rowFor(A, E);
      if (!AddsSeparately) {
        Sum = integerDot(Row, Part, Sum, W.clamps());
        continue;
      }
      Value *Step = integerDot(Row, Part, Start, /*Clamp=*/false);
      if (W.clamps()) {
        Sum = arithmetic(Intrinsic::sadd_sat, Sum->getType(), {Sum, Step});
      } else {
        Sum = Builder.CreateAdd(Sum, Step);
        ++NumArithmetic;
      }
    }
  }
}

/// Whether only dots that accumulate in place lie between C and D.
bool Expander::updatesInPlace() const {
  return !isWholeWave() && !W.isNarrow() &&
         (Family == DotFamily::Gfx10 || W.input() == WmmaInput::F16);
}

Value *Expander::expand(bool EndsChain) {
  Registers A = readRowsOfA(), B = split(W.b()), Sums = readAccumulators();
  assert(A.size() == B.size() && "each step takes a register of each");
  // The coalescer would remove a plain copy.
  if (EndsChain && updatesInPlace())
    for (Value *&Sum : Sums)
      Sum = dpp(PoisonValue::get(Sum->getType()), Sum, DppOwnLane, DppAll);
  // LLVM cannot spill whole-wave registers, so the scheduler must not overlap
  // two expansions.
  auto FenceScheduler = [&] {
    markIfFirst(Builder.CreateIntrinsic(Intrinsic::amdgcn_sched_barrier,
                                        {Builder.getInt32(0)}));
  };
  if (isWholeWave()) {
    FenceScheduler();
    stopWholeWaveAt(B);
    stopWholeWaveAt(Sums);
  }
  // A is aligned one step ahead, to hide the latency of doing so.
  Value *Next = alignRows(A[0], {});
  for (auto [Step, PartOfB] : enumerate(B)) {
    Value *Aligned = Next;
    if (Step + 1 < A.size())
      Next = alignRows(A[Step + 1], Sums);
    if (W.isInteger())
      addIntegerStep(Aligned, PartOfB, Sums);
    else if (W.input() == WmmaInput::Bf16 && Family == DotFamily::Gfx10)
      addBf16StepInFp32(Aligned, PartOfB, Sums);
    else
      addFloatStep(Aligned, PartOfB, Sums);
  }
  if (isWholeWave()) {
    for (Value *&Sum : Sums)
      Sum = Builder.CreateUnaryIntrinsic(Intrinsic::amdgcn_strict_wwm, Sum);
    FenceScheduler();
  }
  return writeAccumulators(Sums);
}

void Expander::describeCost(OptimizationRemark &Remark) const {
  Remark << "expanded " << ore::NV("Wmma", W.mnemonic()) << " into "
         << ore::NV("Arithmetic", NumArithmetic)
         << " arithmetic instructions and " << ore::NV("LaneMoves", NumMoves)
         << " cross-lane reads";
  if (isWholeWave())
    Remark << ", in whole-wave mode because some lanes may be inactive";
}

/// Moves the casts and shuffles that build \p V in front of \p Point. For a
/// native WMMA they emit no code, so it finds \p V in inactive lanes too.
static bool hoistRepacking(Value *V, Instruction &Point,
                           const DominatorTree &Dominators, unsigned Depth) {
  if (Dominators.dominates(V, &Point))
    return true;
  auto *I = cast<Instruction>(V);
  if (Depth == 0 || !isa<BitCastInst, ShuffleVectorInst, ExtractElementInst,
                         InsertElementInst, FreezeInst>(I))
    return false;
  for (Value *Operand : I->operands())
    if (!hoistRepacking(Operand, Point, Dominators, Depth - 1))
      return false;
  I->moveBefore(Point.getIterator());
  I->updateLocationAfterHoist();
  return true;
}

/// Defines A as far up the dominator tree as it takes to have all lanes on.
static void widenDefinitionOfA(const WmmaCall &W, const FullWaveBlocks &Full,
                               const DominatorTree &Dominators) {
  constexpr unsigned MaxDepth = 2 * WmmaSide;
  const DomTreeNode *Node = Dominators[W.call().getParent()];
  while (Node && !Full.contains(Node->getBlock())) {
    Node = Node->getIDom();
    if (Node && !hoistRepacking(W.a(), *Node->getBlock()->getTerminator(),
                                Dominators, MaxDepth))
      return;
  }
}

static void replaceByExpansion(WmmaCall W, DotFamily Family, LaneAccess Access,
                               OptimizationRemarkEmitter &Remarks,
                               bool EndsChain = false) {
  Expander Expansion(W, Family, Access);
  CallInst &Call = W.call();
  ++NumExpanded;
  LLVM_DEBUG(dbgs() << "expanding " << Call << '\n');
  Call.replaceAllUsesWith(Expansion.expand(EndsChain));
  Remarks.emit([&] {
    OptimizationRemark Remark(LowerWmmaName, "Expanded", &Call);
    Expansion.describeCost(Remark);
    return Remark;
  });
  Value *C = W.c();
  Call.eraseFromParent();
  while (isa<InsertElementInst>(C) && C->use_empty()) {
    auto *Unused = cast<InsertElementInst>(C);
    C = Unused->getOperand(0);
    Unused->eraseFromParent();
  }
}

/// Whether \p W can be expanded later; if so, records its lane access. One that
/// needs whole-wave mode cannot if A comes from another block, since LLVM may
/// meanwhile sink A to where fewer lanes are on.
static bool tryToDefer(const WmmaCall &W, LaneAccess Access) {
  CallInst &Call = W.call();
  if (Access == LaneAccess::AllActive) {
    Call.setMetadata(AllActiveMetadata, MDNode::get(Call.getContext(), {}));
    return true;
  }
  auto *A = dyn_cast<Instruction>(W.a());
  return Access == LaneAccess::WholeWave && A &&
         A->getParent() == Call.getParent();
}

void tandem::expandWmmas(Function &F, DotFamily Family, bool MayDefer,
                         FunctionAnalysisManager &Analyses) {
  FullWaveBlocks Full(F, Analyses);
  auto &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  SmallVector<std::pair<WmmaCall, LaneAccess>> Plan;
  DenseMap<const BasicBlock *, unsigned> WmmasInBlock;
  for (const WmmaCall &W : wmmaCallsIn(F)) {
    LaneAccess Access = !Uniformity.isDivergentUse(W.a()) ? LaneAccess::None
                        : Full.contains(W.call().getParent())
                            ? LaneAccess::AllActive
                            : LaneAccess::WholeWave;
    if (Access == LaneAccess::WholeWave)
      widenDefinitionOfA(W, Full, Dominators);
    Plan.emplace_back(W, Access);
    ++WmmasInBlock[W.call().getParent()];
  }

  F.addFnAttr(WmmaExpandedAttribute);
  OptimizationRemarkEmitter Remarks(&F);
  for (auto [W, Access] : Plan) {
    bool IsLong = WmmasInBlock[W.call().getParent()] > MaxWmmasInShortBlock;
    if (!MayDefer || !IsLong || !tryToDefer(W, Access))
      replaceByExpansion(W, Family, Access, Remarks);
  }
}

bool tandem::expandDeferredWmmas(Function &F, DotFamily Family) {
  SmallVector<WmmaCall> Deferred = wmmaCallsIn(F);
  DenseMap<const Value *, unsigned> ChainLength;
  SmallPtrSet<const CallInst *, 16> ChainEnds;
  for (const WmmaCall &W : Deferred) {
    unsigned Before = ChainLength.lookup(W.c());
    if (Before == MaxChainInPlace)
      ChainEnds.insert(&W.call());
    ChainLength[&W.call()] = Before % MaxChainInPlace + 1;
  }

  OptimizationRemarkEmitter Remarks(&F);
  for (const WmmaCall &W : Deferred) {
    LaneAccess Access = W.call().hasMetadata(AllActiveMetadata)
                            ? LaneAccess::AllActive
                            : LaneAccess::WholeWaveLocalA;
    replaceByExpansion(W, Family, Access, Remarks,
                       ChainEnds.contains(&W.call()));
  }
  return !Deferred.empty();
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-scalar-bases: gives global accesses an SGPR base and a 32-bit offset.
///
///     v_add_co_u32    v2, vcc_lo, 0x400, v2
///     v_add_co_ci_u32 v3, null, 0, v3, vcc_lo
///     global_load_b32 v4, v[2:3], off
///
/// becomes
///
///     s_add_u32  s0, s0, 0x400
///     s_addc_u32 s1, s1, 0
///     global_load_b32 v4, v1, s[0:1]
///
/// The step runs after loop strength reduction, which would put the two parts
/// together again.
///
/// That pass also drops the nsw flags which allow a 32-bit index to be split.
/// So tandem-split-indices does the same before it, for such indices alone.
///
/// An offset that may need more than 32 bits cannot have this form. If a loop
/// does not change it, it is still computed only once, and each trip adds the
/// scalar base to it.
//===----------------------------------------------------------------------===//

#include "AddressParts.h"
#include "Loads.h"
#include "RegisterRoom.h"
#include "TargetRanges.h"
#include "tandem/Repair/Fences.h"
#include "tandem/Target/Step.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Debug.h"
#include "llvm/Transforms/Utils/Local.h"

#define DEBUG_TYPE "tandem-scalar-bases"

using namespace llvm;
using namespace tandem;

namespace tandem {
void splitIndices(Step &S);
void useScalarBases(Step &S);
} // namespace tandem

/// The signed immediate offset of a global access.
static constexpr unsigned ImmediateBits = 13;
/// Costs are in scalar instructions, of which two count as one VALU cycle.
static constexpr int ValuCost = 2, TripsPerLoop = 8, MaxWeightedDepth = 3;
/// In a block with more instructions or loaded dwords, a few freed registers
/// can send LLVM's scheduler another way. In a function that is about to spill,
/// they can do so to its allocator.
static constexpr unsigned MaxCalmBlock = 200, MaxCalmDwords = 32;
/// Either risk is taken only to save one part in so many of a function's work.
static constexpr int RiskyGainRatio = 200;
/// LLVM numbers a block anew after each insertion, which takes quadratic time.
static constexpr unsigned MaxBlock = 8192;

namespace {
enum class Stage : uint8_t { BeforeLoopPasses, BeforeSelection };

/// Accesses that can share one offset register.
struct OffsetGroup {
  AddressParts Parts;
  /// The least value of the lane terms, if it is negative. The base takes it.
  int64_t Bias;
  /// The offset takes 64 bits, and the VALU adds the base.
  bool IsWide;
  SmallVector<Use *> Addresses;
  /// The instructions that compute the addresses, and are no earlier group's.
  SmallVector<Widened> Sums;
  int Gain = 0;
};

class BaseFinder {
public:
  BaseFinder(Step &S, Stage When)
      : S(S), When(When), Splitter(S),
        Dominators(S.get<DominatorTreeAnalysis>()),
        Loops(S.get<LoopAnalysis>()),
        Uniformity(S.get<UniformityInfoAnalysis>()) {}
  void run(ArrayRef<Use *> Addresses);

private:
  bool fitsOffset(ArrayRef<LaneTerm> Terms, int64_t &Bias);
  bool hasScalarBase(const Use &Address);
  void addToGroup(Use &Address);
  bool needsFlags(const OffsetGroup &Group);
  void collectSums(Widened V, OffsetGroup &Group);
  void findDeadSums(ArrayRef<OffsetGroup> ToRewrite);
  void eraseUnusedSums();
  int weightOf(const Instruction &I) const;
  Instruction *placeOfOffset(const OffsetGroup &Group) const;
  int gainOf(const OffsetGroup &Group);
  bool takeRegisters(const OffsetGroup &Group, RegisterRoom &Room);
  void dropRiskyGroups();
  Value *hiddenConstant(IRBuilder<> &Builder, uint64_t Constant);
  void rewrite(const OffsetGroup &Group);

  Step &S;
  Stage When;
  AddressSplitter Splitter;
  const DominatorTree &Dominators;
  const LoopInfo &Loops;
  const UniformityInfo &Uniformity;

  std::vector<OffsetGroup> Groups;
  /// The groups by the sum of their terms' hashes.
  DenseMap<unsigned, SmallVector<unsigned, 1>> GroupsByHash;
  DenseSet<Widened> Collected;
  /// The sums that nothing but rewritten addresses needs.
  SmallPtrSet<Value *, 32> Dead;
  SmallVector<std::pair<Use *, Value *>> Replacements;
  DenseMap<std::pair<BasicBlock *, uint64_t>, Instruction *> HiddenConstants;
};
} // namespace

static Use *globalAddressOf(Instruction &I) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return nullptr;
  Use &Address = I.getOperandUse(isa<StoreInst>(I));
  return is_contained({AMDGPUAS::GLOBAL_ADDRESS, AMDGPUAS::CONSTANT_ADDRESS},
                      Address->getType()->getPointerAddressSpace()) &&
                 isa<Instruction>(Address)
             ? &Address
             : nullptr;
}

bool BaseFinder::fitsOffset(ArrayRef<LaneTerm> Terms, int64_t &Bias) {
  ConstantRange Range = Splitter.rangeOf(Terms);
  if (Range.isEmptySet() || Range.getMinSignedBits() > 34)
    return false;
  Bias = std::min<int64_t>(Range.getSignedMin().getSExtValue(), 0);
  return isUInt<32>(Range.getSignedMax().getSExtValue() - Bias);
}

/// Whether LLVM finds the form by itself. It sees only the access's block.
bool BaseFinder::hasScalarBase(const Use &Address) {
  const BasicBlock *Block = cast<Instruction>(Address.getUser())->getParent();
  auto InBlock = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return I && I->getParent() == Block ? I : nullptr;
  };
  auto *Gep = dyn_cast_or_null<GetElementPtrInst>(InBlock(Address));
  APInt Immediate(64, 0);
  while (Gep && Gep->hasAllConstantIndices() &&
         Gep->accumulateConstantOffset(S.F.getDataLayout(), Immediate))
    Gep =
        dyn_cast_or_null<GetElementPtrInst>(InBlock(Gep->getPointerOperand()));
  if (!Gep || !Immediate.isSignedIntN(ImmediateBits) ||
      Gep->getNumIndices() != 1 ||
      Uniformity.isDivergentUse(Gep->getOperandUse(0)) ||
      !isa_and_nonnull<ZExtInst>(InBlock(Gep->getOperand(1))))
    return false;
  int64_t Bias = 0;
  return fitsOffset(
      {{{cast<Instruction>(Gep->getOperand(1))->getOperand(0), Extension::Zero},
        S.F.getDataLayout().getTypeAllocSize(Gep->getSourceElementType())}},
      Bias);
}

void BaseFinder::addToGroup(Use &Address) {
  if (!Dominators.isReachableFromEntry(Address) ||
      Uniformity.isUniform(Address) || Splitter.differsAfterLoop(Address) ||
      hasScalarBase(Address))
    return;
  AddressParts Parts = Splitter.split({Address, Extension::Zero});
  int64_t Bias = 0;
  const Loop *L =
      Loops.getLoopFor(cast<Instruction>(Address.getUser())->getParent());
  bool IsWide = !fitsOffset(Parts.Lanes, Bias);
  auto SuitsWideOffset = [&](const LaneTerm &Term) {
    Value *V = Term.Of.getPointer();
    // Later steps may yet split a term that the loop changes.
    return L && V->getType()->isIntegerTy() &&
           (When == Stage::BeforeLoopPasses || L->isLoopInvariant(V));
  };
  if (Parts.Lanes.empty() || (IsWide && !all_of(Parts.Lanes, SuitsWideOffset)))
    return;
  unsigned Hash = 0;
  for (const LaneTerm &Term : Parts.Lanes)
    Hash += hash_combine(Term.Of.getOpaqueValue(), Term.Scale);
  SmallVector<unsigned, 1> &Similar = GroupsByHash[Hash >> 1];
  auto *Same = find_if(Similar, [&](unsigned Index) {
    return Groups[Index].Parts.hasLanesOf(Parts);
  });
  if (Same == Similar.end()) {
    Same = &Similar.emplace_back(Groups.size());
    Groups.push_back({Parts, IsWide ? 0 : Bias, IsWide, {}, {}});
  }
  Groups[*Same].Addresses.push_back(&Address);
  collectSums({Address, Extension::Zero}, Groups[*Same]);
}

void BaseFinder::collectSums(Widened V, OffsetGroup &Group) {
  AddressParts Parts = Splitter.split(V);
  if (Parts.Inputs.empty() || !Collected.insert(V).second)
    return;
  Group.Sums.push_back(V);
  for (const LaneTerm &Input : Parts.Inputs)
    collectSums(Input.Of, Group);
}

/// Whether a loop changes a narrow sum of a uniform and a per-lane part.
bool BaseFinder::needsFlags(const OffsetGroup &Group) {
  return any_of(Group.Sums, [&](Widened Sum) {
    auto &I = *cast<Instruction>(Sum.getPointer());
    return I.getType()->isIntegerTy(32) && Splitter.split(Sum).HasUniform &&
           Loops.getLoopFor(I.getParent());
  });
}

/// Starts from all sums, so that a phi and its increment can die together.
void BaseFinder::findDeadSums(ArrayRef<OffsetGroup> ToRewrite) {
  SmallPtrSet<const Use *, 32> Rewritten;
  for (const OffsetGroup &Group : ToRewrite)
    Rewritten.insert_range(Group.Addresses);
  SmallVector<Value *> Work;
  for (Widened Sum : Collected)
    Work.push_back(Sum.getPointer());
  Dead.insert_range(Work);
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    if (Dead.contains(V) && any_of(V->uses(), [&](const Use &U) {
          return !Rewritten.contains(&U) && !Dead.contains(U.getUser());
        })) {
      Dead.erase(V);
      append_range(Work, cast<Instruction>(V)->operand_values());
    }
  }
}

int BaseFinder::weightOf(const Instruction &I) const {
  int Weight = 1;
  for (int Depth =
           std::min<int>(Loops.getLoopDepth(I.getParent()), MaxWeightedDepth);
       Depth; --Depth)
    Weight *= TripsPerLoop;
  return Weight;
}

/// Before all accesses, and outside each loop that does not change the terms.
Instruction *BaseFinder::placeOfOffset(const OffsetGroup &Group) const {
  auto *Place = cast<Instruction>(Group.Addresses.front()->getUser());
  for (Use *Address : Group.Addresses)
    Place = Dominators.findNearestCommonDominator(
        Place, cast<Instruction>(Address->getUser()));
  while (const Loop *L = Loops.getLoopFor(Place->getParent())) {
    if (!all_of(Group.Parts.Lanes, [&](const LaneTerm &Term) {
          return L->isLoopInvariant(Term.Of.getPointer());
        }))
      break;
    Place = Dominators[L->getHeader()]->getIDom()->getBlock()->getTerminator();
  }
  return Place;
}

/// The instructions that take one value by \p Scale, if they are this wide.
static int productCost(uint64_t Scale, bool IsWide) {
  if (Scale == 1)
    return 0;
  return (isPowerOf2_64(Scale) ? 1 : 4) * (IsWide ? 2 : 1);
}

int BaseFinder::gainOf(const OffsetGroup &Group) {
  int OffsetCycles = int(Group.Parts.Lanes.size()) - 1 + (Group.Bias != 0);
  for (const LaneTerm &Term : Group.Parts.Lanes)
    OffsetCycles += Term.Scale != 1;
  if (Group.IsWide)
    OffsetCycles = 2 * OffsetCycles + Group.Parts.Lanes.size();
  int Gain = -ValuCost * OffsetCycles * weightOf(*placeOfOffset(Group));
  DenseSet<std::pair<BasicBlock *, Value *>> Added;
  for (Use *Address : Group.Addresses) {
    auto &Access = *cast<Instruction>(Address->getUser());
    APInt Immediate(64, 0);
    Value *Sum = Address->get()->stripAndAccumulateConstantOffsets(
        S.F.getDataLayout(), Immediate, /*AllowNonInbounds=*/true);
    if (Group.IsWide && (!Immediate.isSignedIntN(ImmediateBits) ||
                         Added.insert({Access.getParent(), Sum}).second))
      Gain -= 2 * ValuCost * weightOf(Access);
  }

  for (Widened Sum : Group.Sums) {
    auto &I = *cast<Instruction>(Sum.getPointer());
    if (isa<PHINode, BitCastInst>(I))
      continue;
    AddressParts Parts = Splitter.split(Sum);
    bool IsWide = I.getType()->isPointerTy() || I.getType()->isIntegerTy(64);
    int Cycles = isa<CastInst>(I), Scalars = 0, Addends = 0, UniformAddends = 0;
    bool HasConstant = false, IsFar = false;
    for (const LaneTerm &Input : Parts.Inputs) {
      if (auto *Number = dyn_cast<ConstantInt>(Input.Of.getPointer())) {
        HasConstant = true;
        IsFar |= !isInt<ImmediateBits>(
            int64_t(Input.Scale * Number->getSExtValue()));
        continue;
      }
      Cycles += productCost(Input.Scale, IsWide) + (Addends++ ? 1 + IsWide : 0);
      AddressParts Part = Splitter.split(Input.Of);
      bool IsExtended = Part.Inputs.empty() &&
                        Input.Of.getPointer()->getType()->isIntegerTy(32);
      if (Part.HasUniform)
        Scalars += IsExtended + productCost(Input.Scale, false) +
                   (UniformAddends++ ? 2 : 0);
    }
    // A constant is free as an immediate offset, but not as a loop's step.
    bool IsAdded = IsFar || any_of(I.users(), IsaPred<PHINode>);
    if (HasConstant && (IsAdded || !I.getType()->isPointerTy()))
      Cycles += 1 + IsWide;
    if (HasConstant && IsAdded)
      Scalars += 2;
    Gain += weightOf(I) * (Dead.contains(&I) * ValuCost * Cycles - Scalars);
  }
  return Gain;
}

/// A scalar base needs two SGPRs wherever its address lived on in two VGPRs.
/// A wide offset needs two VGPRs, unless the loop held as many before.
bool BaseFinder::takeRegisters(const OffsetGroup &Group, RegisterRoom &Room) {
  MapVector<const BasicBlock *, RegisterRoom::Registers> Needed;
  if (Group.IsWide)
    for (const Use *Address : Group.Addresses)
      Needed[cast<Instruction>(Address->getUser())->getParent()].Vgprs = 2;
  for (Widened Sum : Group.Sums) {
    auto &I = *cast<Instruction>(Sum.getPointer());
    SmallSetVector<const BasicBlock *, 4> Readers;
    for (const User *U : I.users())
      if (const auto *Reader = cast<Instruction>(U);
          isa<PHINode>(I) ||
          (Reader->getParent() != I.getParent() && !isa<PHINode>(Reader)))
        Readers.insert(Reader->getParent());
    for (const BasicBlock *Block : Readers) {
      Needed[Block].Sgprs += 2 * Splitter.split(Sum).HasUniform;
      if (Dead.contains(&I))
        Needed[Block].Vgprs -= int(dwordsOf(I, S.F.getDataLayout()));
    }
  }
  for (auto [Block, Need] : Needed)
    if (Need.Sgprs > std::max(Room[Block].Sgprs, 0) ||
        Need.Vgprs > std::max(Room[Block].Vgprs, 0))
      return false;
  for (auto [Block, Need] : Needed) {
    Room[Block].Sgprs -= Need.Sgprs;
    Room[Block].Vgprs -= Need.Vgprs;
  }
  return true;
}

static bool isInCalmBlocks(const OffsetGroup &Group) {
  return all_of(Group.Addresses, [](const Use *Address) {
    const BasicBlock &Block =
        *cast<Instruction>(Address->getUser())->getParent();
    if (!hasNItemsOrLess(Block, MaxCalmBlock))
      return false;
    unsigned Loaded = 0;
    for (const Instruction &I : Block)
      Loaded += isa<LoadInst>(I) ? dwordsOf(I, I.getDataLayout()) : 0;
    return Loaded <= MaxCalmDwords;
  });
}

void BaseFinder::dropRiskyGroups() {
  RegisterRoom Room(S);
  auto DropIf = [&](function_ref<bool(const OffsetGroup &)> IsRisky) {
    erase_if(Groups, [&](const OffsetGroup &Group) {
      if (!IsRisky(Group))
        return false;
      S.decline(*cast<Instruction>(Group.Addresses.front()->getUser()),
                "addresses stay in VGPRs: too few free registers for the gain");
      return true;
    });
  };
  DropIf([&](const OffsetGroup &Group) {
    bool IsHot = any_of(Group.Addresses, [&](const Use *Address) {
      return weightOf(*cast<Instruction>(Address->getUser())) > 1;
    });
    return ((Room.isNearSpilling() || Group.IsWide) &&
            !(IsHot && isInCalmBlocks(Group))) ||
           !takeRegisters(Group, Room);
  });

  int64_t Gain = 0, Work = 0;
  for (const OffsetGroup &Group : Groups)
    Gain += Group.Gain;
  for (const Instruction &I : instructions(S.F))
    if (!isRenaming(I))
      Work +=
          int64_t(ValuCost) * weightOf(I) * dwordsOf(I, S.F.getDataLayout());
  LLVM_DEBUG(dbgs() << S.F.getName() << ": gain " << Gain << " of " << Work
                    << '\n');
  if (RiskyGainRatio * Gain < Work)
    DropIf([&](const OffsetGroup &Group) {
      return Room.isNearSpilling() || !isInCalmBlocks(Group);
    });
}

/// LLVM would move a constant that it can see to the end of the sum, which is
/// in VGPRs.
Value *BaseFinder::hiddenConstant(IRBuilder<> &Builder, uint64_t Constant) {
  if (When == Stage::BeforeLoopPasses)
    return Builder.getInt64(Constant);
  Instruction *&Hidden = HiddenConstants[{Builder.GetInsertBlock(), Constant}];
  if (Hidden && Hidden->comesBefore(&*Builder.GetInsertPoint()))
    return Hidden;
  Type *Wide = Builder.getInt64Ty();
  Hidden = Builder.Insert(CastInst::CreateZExtOrBitCast(
      Builder.getIntN(isUInt<32>(Constant) ? 32 : 64, Constant), Wide));
  hide(Hidden->getOperandUse(0));
  return Hidden;
}

void BaseFinder::rewrite(const OffsetGroup &Group) {
  IRBuilder<> Builder(placeOfOffset(Group));
  // The sum fits its width, so it does not matter if its terms wrap.
  Value *Offset =
      Group.Bias ? Builder.getInt32(uint32_t(-Group.Bias)) : nullptr;
  unsigned Bits = Group.IsWide ? 64 : 32;
  for (const LaneTerm &Term : Group.Parts.Lanes) {
    Value *Part =
        Builder.CreateIntCast(Term.Of.getPointer(), Builder.getIntNTy(Bits),
                              Term.Of.getInt() == Extension::Sign);
    APInt Scale = APInt(64, Term.Scale).trunc(Bits);
    if (!Scale.isPowerOf2())
      Part = Builder.CreateMul(Part, Builder.getInt(Scale));
    else if (!Scale.isOne())
      Part = Builder.CreateShl(Part, Scale.logBase2());
    Offset = Offset ? Builder.CreateAdd(Part, Offset) : Part;
  }

  for (Use *Address : Group.Addresses) {
    Builder.SetInsertPoint(cast<Instruction>(Address->getUser()));
    Widened Old(Address->get(), Extension::Zero);
    Value *New = Splitter.emitUniform(Old, Builder);
    uint64_t Constant = Splitter.split(Old).Constant + Group.Bias;
    int64_t Immediate = SignExtend64<ImmediateBits>(Constant);
    if (Constant - Immediate)
      New = Splitter.emitSum(Builder, New,
                             hiddenConstant(Builder, Constant - Immediate));
    New = Builder.CreatePtrAdd(
        New, Builder.CreateZExt(Offset, Builder.getInt64Ty()));
    if (Immediate)
      New = Builder.CreatePtrAdd(New, Builder.getInt64(Immediate));
    Replacements.emplace_back(Address, New);
  }
  size_t Count = Group.Addresses.size();
  S.report(*cast<Instruction>(Group.Addresses.front()->getUser()),
           "gave " + Twine(Count) + (Count == 1 ? " access" : " accesses") +
               " a scalar base and a " + Twine(Bits) + "-bit offset");
}

/// A phi and its increment use each other, so they are erased as a set.
void BaseFinder::eraseUnusedSums() {
  findDeadSums({});
  SmallVector<WeakTrackingVH> MaybeDead;
  for (Value *V : Dead) {
    auto *I = cast<Instruction>(V);
    append_range(MaybeDead,
                 make_filter_range(I->operand_values(), IsaPred<Instruction>));
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
  }
  for (Value *V : Dead)
    cast<Instruction>(V)->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
}

void BaseFinder::run(ArrayRef<Use *> Addresses) {
  for (Use *Address : Addresses)
    addToGroup(*Address);
  if (When == Stage::BeforeLoopPasses)
    erase_if(Groups, [&](const OffsetGroup &G) { return !needsFlags(G); });
  // Twice, as a group that stays may keep the sums of another alive.
  for (unsigned Round = 0; Round != 2; ++Round) {
    findDeadSums(Groups);
    erase_if(Groups, [&](OffsetGroup &Group) {
      Group.Gain = gainOf(Group);
      return Group.Gain <= 0;
    });
  }
  if (Groups.empty())
    return;
  dropRiskyGroups();
  for (const OffsetGroup &Group : Groups)
    rewrite(Group);
  for (auto [Address, New] : Replacements)
    Address->set(New);
  if (!Groups.empty())
    eraseUnusedSums();
}

static void findBases(Step &S, Stage When) {
  SmallVector<Use *> Addresses;
  for (BasicBlock &Block : S.F) {
    if (!hasNItemsOrLess(Block, MaxBlock))
      continue;
    for (Instruction &I : Block)
      if (Use *Address = globalAddressOf(I);
          Address && (When == Stage::BeforeSelection ||
                      S.get<LoopAnalysis>().getLoopFor(&Block)))
        Addresses.push_back(Address);
  }
  if (Addresses.empty())
    return;
  TargetRanges Ranges(S);
  BaseFinder(S, When).run(Addresses);
}

void tandem::splitIndices(Step &S) { findBases(S, Stage::BeforeLoopPasses); }
void tandem::useScalarBases(Step &S) { findBases(S, Stage::BeforeSelection); }

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Groups the operations and loads that bytes come from by fours, and weighs
/// the result.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "../Cost.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include <numeric>

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

Packer::Packer(Instruction &Root, Rewriter &R, Origins &O)
    : Builder(Root.getContext(), InstSimplifyFolder(Root.getDataLayout()),
              IRBuilderCallbackInserter(
                  [this](Instruction *I) { Draft.push_back(I); })),
      Root(Root), R(R), O(O) {
  Builder.SetInsertPoint(&Root);
}

Packer::~Packer() { eraseUnused(nullptr); }

void Packer::eraseUnused(const Value *Kept) {
  for (Instruction *&I : reverse(Draft))
    if (I != Kept && I->use_empty())
      std::exchange(I, nullptr)->eraseFromParent();
  erase(Draft, nullptr);
}

static unsigned sizeOf(const Value *V) {
  return V->getType()->getPrimitiveSizeInBits();
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

/// The first bit of the result of a byte operation that \p B may be part of.
static Bit resultStart(Origins &O, Bit B, const Byte &Around) {
  // An average starts at bit 1 of a sum.
  if (auto Start = O.startOf(Around);
      Start && Start->Position % 8 == 1 && operationAt(O, *Start))
    return *Start;
  return {B.Source, B.Position - B.Position % elementOf(B).width() % 8};
}

static bool areNear(const Place &A, const Place &B) {
  // Bytes that alternate with others come from two words.
  return !A.Base || !B.Base ||
         (A.Base == B.Base && std::abs(A.Offset - B.Offset) < 64);
}

namespace {
/// Up to four operations of one kind.
struct Candidates {
  SmallVector<ByteOp, 4> Ops;
  SmallVector<Bit, 4> Starts;
  /// The byte of its word that each is wanted in.
  SmallVector<unsigned, 4> Slots;

  /// It may swap the operands of \p Op.
  bool accepts(Origins &O, ByteOp &Op, Bit Start) const;
  bool isWorthGrouping() const;
};
} // namespace

bool Candidates::accepts(Origins &O, ByteOp &Op, Bit Start) const {
  const ByteOp &First = Ops.front();
  if (Ops.size() == 4 || Op.Kind != First.Kind ||
      Op.IsInverted != First.IsInverted || Op.Table != First.Table)
    return false;
  if (Op.Kind == ByteOp::LookUp ||
      (Start.Source == Starts[0].Source &&
       Start.Source->getType()->getScalarSizeInBits() <= 8))
    return true;
  // Bytes of many words take longer to gather than to compute singly.
  auto Distance = [&]() -> std::optional<int64_t> {
    int64_t Sum = 0;
    for (auto [Mine, Theirs] : zip_equal(Op.Operands, First.Operands)) {
      Place A = placeOf(O, Mine), B = placeOf(O, Theirs);
      if (!areNear(A, B))
        return std::nullopt;
      Sum += !A.Base != !B.Base ? 64 : std::abs(A.Offset - B.Offset);
    }
    return Sum;
  };
  auto Straight = Distance();
  if (!Op.commutes())
    return Straight.has_value();
  std::swap(Op.Operands[0], Op.Operands[1]);
  if (auto Swapped = Distance(); Swapped && (!Straight || Swapped < Straight))
    return true;
  std::swap(Op.Operands[0], Op.Operands[1]);
  return Straight.has_value();
}

bool Candidates::isWorthGrouping() const {
  // One v_perm_b32 reads a table of 64 bits.
  if (Ops.front().Kind == ByteOp::LookUp)
    return Ops.size() >= (Ops.front().Table.size() <= 64 ? 2 : 3);
  Element First = elementOf(Starts.front());
  bool IsOneInstruction = all_of(Starts, [&](Bit Start) {
    return Start.Source == First.Whole && elementOf(Start).Index == First.Index;
  });
  return Ops.size() >= 3 && !IsOneInstruction;
}

/// Whether \p V is a vector that several users take apart. It dies only with
/// the last of them, but each saves its share.
static bool isSharedVector(const Value *V) {
  return V->getType()->isVectorTy() && !V->hasOneUse() &&
         all_of(V->users(), IsaPred<ExtractElementInst, ShuffleVectorInst>);
}

void Packer::computeTogether(Bits &Wanted) {
  SmallVector<Candidates, 0> All;
  SmallVector<Bit, 32> StartOfBit(Wanted.size()), Seen;
  for (auto [N, B] : enumerate(Wanted)) {
    if (!isa_and_nonnull<Instruction>(B.Source) ||
        B.Source->getType()->isPointerTy())
      continue;
    // The bits of a field share their start.
    bool Continues = N % 8 && Wanted[N - 1] == Bit{B.Source, B.Position - 1} &&
                     B.Position % 8 && elementOf(B).width() % 8 == 0;
    Bit Start = StartOfBit[N] =
        Continues ? StartOfBit[N - 1]
                  : resultStart(O, B, byteAt(Wanted, alignDown(N, 8)));
    if (is_contained(Seen, Start))
      continue;
    Seen.push_back(Start);
    // If other bits of the element are wanted beside these, it has to be
    // computed whole anyway.
    bool Straddles = elementOf(Start).width() > 8 &&
                     any_of(byteAt(Wanted, alignDown(N, 8)), [&](Bit Other) {
                       return Other.Source == Start.Source &&
                              Other.Position - Start.Position >= 8;
                     });
    auto Op = Straddles ? std::nullopt : operationAt(O, Start);
    if (!Op)
      continue;
    auto *Found =
        find_if(All, [&](Candidates &C) { return C.accepts(O, *Op, Start); });
    Candidates &Chosen = Found == All.end() ? All.emplace_back() : *Found;
    Chosen.Ops.push_back(std::move(*Op));
    Chosen.Starts.push_back(Start);
    Chosen.Slots.push_back(N / 8 % 4);
  }

  const Bits Original = Wanted;
  for (Candidates &C : All) {
    if (!C.isWorthGrouping() || !GroupsLeft)
      continue;
    --GroupsLeft;
    if (SmallDenseSet<unsigned>(from_range, C.Slots).size() != C.Slots.size())
      std::iota(C.Slots.begin(), C.Slots.end(), 0);
    // Spare bytes work on zeros, which send no carry to their neighbours.
    ByteOp Spare = C.Ops.front();
    for (Byte &Operand : Spare.Operands)
      Operand.fill(Spare.Kind == ByteOp::LookUp ? AnyBit : Zero);
    Group Ops(4, Spare);
    for (auto [Op, Slot] : zip_equal(C.Ops, C.Slots))
      Ops[Slot] = Op;
    Value *Word = compute(Ops);
    IsBeyondLlvm = true;

    for (auto [Start, Slot] : zip_equal(C.Starts, C.Slots)) {
      // gain() counts the address sum of a load as saved, but the load did that
      // sum for free.
      if (isa<LoadInst>(Start.Source))
        Bonus -= 2 * param::ValuInterval;
      if (isSharedVector(Start.Source))
        Bonus += 2 * valuCycles(*cast<Instruction>(Start.Source)) /
                 elementCount(Start.Source->getType());
      bool IsCondition = elementOf(Start).width() == 1;
      for (unsigned N = 0; N != Wanted.size(); ++N) {
        if (StartOfBit[N] != Start)
          continue;
        // Constant bits of a whole result are in the word too, and need no
        // mask.
        if (unsigned Low = alignDown(N, 8);
            O.startOf(byteAt(Original, Low)) == Start) {
          for (unsigned K = 0; K != 8; ++K)
            Wanted[Low + K] = {Word, 8 * Slot + K};
          N = Low + 7;
          continue;
        }
        Wanted[N] = {Word, 8 * Slot + (IsCondition ? N % 8
                                                   : Original[N].Position -
                                                         Start.Position)};
      }
    }
  }
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

/// The first of \p Loads, if all would read the same there. This scans, because
/// comesBefore() would number the whole block again after each rewrite.
static LoadInst *commonPlaceOf(ArrayRef<LoadInst *> Loads) {
  constexpr unsigned LongestScan = 256;
  LoadInst *First = nullptr;
  Instruction *I = Loads.front();
  for (unsigned N = 0; I && N != LongestScan; ++N, I = I->getPrevNode())
    if (is_contained(Loads, I))
      First = cast<LoadInst>(I);
  size_t Missing = Loads.size();
  I = First;
  for (unsigned N = 0; I && N != LongestScan; ++N, I = I->getNextNode()) {
    if (is_contained(Loads, I) && --Missing == 0)
      return First;
    if (!isGuaranteedToTransferExecutionToSuccessor(I) ||
        (I->mayWriteToMemory() && !isAssumeLikeIntrinsic(I)))
      break;
  }
  return nullptr;
}

/// \p Run is in the order of addresses, has no gaps, and reads \p Size bits.
void Packer::mergeRun(ArrayRef<LoadInst *> Run, unsigned Size) {
  LoadInst *First = commonPlaceOf(Run);
  unsigned Speed = 0;
  if (!First ||
      (Run[0]->getAlign() < Size / 8 &&
       (!R.Pass.get<TargetIRAnalysis>().allowsMisalignedMemoryAccesses(
            Root.getContext(), Size, Run[0]->getPointerAddressSpace(),
            Run[0]->getAlign(), &Speed) ||
        !Speed)))
    return;
  int64_t Back = 0;
  for (LoadInst *Load : Run.take_while([&](LoadInst *L) { return L != First; }))
    Back -= sizeOf(Load) / 8;
  IRBuilderBase::InsertPointGuard Guard(Builder);
  Builder.SetInsertPoint(First);
  Value *Address = Builder.CreatePtrAdd(
      First->getPointerOperand(),
      ConstantInt::getSigned(
          Root.getDataLayout().getIndexType(First->getPointerOperandType()),
          Back));
  LoadInst *Wide = Builder.CreateAlignedLoad(Builder.getIntNTy(Size), Address,
                                             Run[0]->getAlign());
  propagateMetadata(Wide, SmallVector<Value *, 4>(Run));
  unsigned Position = 0;
  for (LoadInst *Load : Run) {
    MergedLoads[Load] = {Wide, Position};
    Position += sizeOf(Load);
  }
}

/// LLVM would merge these loads too, but only after their bytes have been
/// gathered one by one.
void Packer::mergeLoads(Bits &Wanted) {
  using Access = std::pair<int64_t, LoadInst *>;
  SmallMapVector<const void *, SmallVector<Access, 4>, 4> ByBase;
  SmallPtrSet<Value *, 8> Seen;
  for (Bit B : Wanted)
    if (auto *Load = dyn_cast_or_null<LoadInst>(B.Source);
        Load && Seen.insert(Load).second && Load->isSimple() &&
        (sizeOf(Load) == 8 || sizeOf(Load) == 16) &&
        !MergedLoads.contains(Load)) {
      auto [Base, Offset] = O.addressOf(*Load);
      ByBase[Base].emplace_back(Offset, Load);
    }
  for (auto &[Base, Accesses] : ByBase) {
    sort(Accesses, less_first());
    for (ArrayRef<Access> Rest = Accesses; !Rest.empty();) {
      SmallVector<LoadInst *, 4> Run;
      unsigned Size = 0;
      for (auto [Offset, Load] : Rest) {
        if (Offset - Rest[0].first != Size / 8 || Size + sizeOf(Load) > 32)
          break;
        Run.push_back(Load);
        Size += sizeOf(Load);
      }
      if (Size == 24)
        Size -= sizeOf(Run.pop_back_val());
      if (Run.size() > 1)
        mergeRun(Run, Size);
      Rest = Rest.drop_front(Run.size());
    }
  }
  for (Bit &B : Wanted)
    if (auto *Found = MergedLoads.find(B.Source); Found != MergedLoads.end())
      B = {Found->second.Source, Found->second.Position + B.Position};
}

//===----------------------------------------------------------------------===//
// Words
//===----------------------------------------------------------------------===//

/// Like LLVM's own code generator, this assumes that a loaded value is not
/// poison.
Value *Packer::frozen(Value *V) {
  Value *Source = V;
  while (isa<BitCastInst, ZExtInst, ExtractElementInst>(Source) &&
         is_contained(Draft, Source))
    Source = cast<Instruction>(Source)->getOperand(0);
  if (isa<LoadInst>(Source) || isGuaranteedNotToBePoison(V))
    return V;
  return Builder.CreateFreeze(V);
}

Value *Packer::wordOf(Value *Source, unsigned Number) {
  Type *WordType = Builder.getInt32Ty();
  Value *&Word = SourceWords[{Source, Number}];
  if (Word)
    return Word;
  if (Source->getType()->isPointerTy())
    return Word = Builder.CreateAlignedLoad(
               WordType, Builder.CreateConstGEP1_32(WordType, Source, Number),
               commonAlignment(getKnownAlignment(Source, Root.getDataLayout()),
                               4 * Number));
  // A vector of conditions has no cheap form as a word.
  HasFailed |=
      Source == &Root || (Source->getType()->isVectorTy() &&
                          Source->getType()->getScalarSizeInBits() % 8);
  Value *&Whole = WholeSources[Source];
  if (!Whole) {
    Whole = Source;
    // One poison element must not spoil the others in its word.
    if (isNarrowVector(Source->getType()))
      Whole = frozen(Whole);
    unsigned Size = sizeOf(Source);
    if (Size % 32)
      Whole = Builder.CreateZExt(
          Builder.CreateBitCast(Whole, Builder.getIntNTy(Size)),
          Builder.getIntNTy(alignTo(Size, 32)));
    Whole = Builder.CreateBitCast(
        Whole, Size > 32 ? FixedVectorType::get(WordType, divideCeil(Size, 32))
                         : WordType);
  }
  return Word = Whole->getType()->isVectorTy()
                    ? Builder.CreateExtractElement(Whole, Number)
                    : Whole;
}

void Packer::moveToWords(Bits &Wanted) {
  computeTogether(Wanted);
  mergeLoads(Wanted);
  for (Bit &B : Wanted)
    if (B.Source)
      B = {wordOf(B.Source, B.Position / 32), B.Position % 32};
  if (!Root.getType()->isVectorTy())
    return;
  // Nor must a poison word spoil the elements that come from another.
  for (unsigned Position = 0; Position < Wanted.size(); Position += 32) {
    auto Word = MutableArrayRef(Wanted).drop_front(Position).take_front(32);
    SmallMapVector<Value *, Value *, 4> Sources;
    for (Bit B : Word)
      if (B.Source)
        Sources.try_emplace(B.Source);
    if (Sources.size() < 2)
      continue;
    for (auto &[Source, Frozen] : Sources)
      Frozen = frozen(Source);
    for (Bit &B : Word)
      B.Source = Sources.lookup(B.Source);
  }
}

SmallVector<Value *, 4> Packer::pack(Bits Wanted) {
  assert(Wanted.size() % 32 == 0 && "not whole words");
  moveToWords(Wanted);
  SmallVector<Value *, 4> Words;
  for (unsigned Position = 0; Position != Wanted.size(); Position += 32)
    Words.push_back(gather(ArrayRef(Wanted).slice(Position, 32)));
  return Words;
}

Value *Packer::packWord(ArrayRef<Byte> Wanted) {
  Bits All;
  for (const Byte &B : Wanted)
    append_range(All, B);
  for (auto &[Before, Word] : PackedWords)
    if (Before == All)
      return Word;
  Value *Word = pack(All).front();
  return PackedWords.emplace_back(All, Word).second;
}

Value *Packer::join(ArrayRef<Value *> Words) {
  Value *Whole = Words.front();
  if (Words.size() > 1) {
    Whole = PoisonValue::get(
        FixedVectorType::get(Builder.getInt32Ty(), Words.size()));
    for (auto [N, Word] : enumerate(Words))
      Whole = Builder.CreateInsertElement(Whole, Word, N);
  }
  return Builder.CreateBitCast(Whole, Root.getType());
}

Value *Packer::acceptIfCheaper(Value *New) {
  eraseUnused(New);
  if (HasFailed || New == &Root)
    return nullptr;
  // Memory holds bytes in words. So these casts cost nothing, and the old code
  // had to take the words apart or put them together.
  for (Instruction *I : Draft)
    if (isa<BitCastInst>(I) && (I == New || isa<LoadInst>(I->getOperand(0))))
      Bonus += 2 * valuCycles(*I);
  if (!R.ifCheaper(Root, New, Bonus))
    return nullptr;

  // Other users of the narrow loads share the wide ones.
  MergedLoads.remove_if(
      [&](auto &Each) { return !is_contained(Draft, Each.second.Source); });
  for (auto &[Narrow, In] : MergedLoads) {
    Builder.SetInsertPoint(cast<Instruction>(Narrow));
    Value *Field =
        Builder.CreateTrunc(Builder.CreateLShr(In.Source, In.Position),
                            Builder.getIntNTy(sizeOf(Narrow)));
    Narrow->replaceAllUsesWith(Builder.CreateBitCast(Field, Narrow->getType()));
    cast<Instruction>(Narrow)->eraseFromParent();
  }
  Builder.SetInsertPoint(&Root);
  Draft.clear();
  return New;
}

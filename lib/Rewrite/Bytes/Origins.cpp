//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Traces bits to their sources, and finds the ranges of elements and bytes.
//===----------------------------------------------------------------------===//

#include "Origins.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

Byte bytes::byteAt(ArrayRef<Bit> From, unsigned Position) {
  Byte Result;
  copy(From.drop_front(Position).take_front(8), Result.begin());
  return Result;
}

Byte bytes::constantByte(uint8_t Value) {
  Byte Result;
  for (auto [N, B] : enumerate(Result))
    B = Value >> N & 1 ? One : Zero;
  return Result;
}

static KnownBits constantsIn(ArrayRef<Bit> All) {
  KnownBits Known(All.size());
  for (auto [N, B] : enumerate(All)) {
    Known.Zero.setBitVal(N, B == Zero);
    Known.One.setBitVal(N, B == One);
  }
  return Known;
}

static std::optional<uint64_t> numberIn(ArrayRef<Bit> All) {
  KnownBits Known = constantsIn(All);
  return Known.isConstant() ? Known.getConstant().tryZExtValue() : std::nullopt;
}

std::optional<uint8_t> bytes::valueOf(const Byte &B) { return numberIn(B); }

static unsigned widthWithoutSignCopies(ArrayRef<Bit> All) {
  unsigned Width = All.size();
  while (Width > 1 && All.back().Source && All[Width - 2] == All.back())
    --Width;
  return Width;
}

unsigned bytes::signedWidth(const Byte &B) { return widthWithoutSignCopies(B); }

Element bytes::elementOf(Bit B) {
  return {B.Source, B.Position / B.Source->getType()->getScalarSizeInBits()};
}

static std::optional<unsigned> constantIndex(Value *Index, Value *Vector) {
  auto *Number = dyn_cast<ConstantInt>(Index);
  if (Number && Number->getValue().ult(elementCount(Vector->getType())))
    return Number->getZExtValue();
  return std::nullopt;
}

Element bytes::locate(Element E) {
  constexpr unsigned MostMoves = 80;
  for (unsigned Moves = 0; Moves != MostMoves; ++Moves) {
    if (auto *Extract = dyn_cast<ExtractElementInst>(E.Whole)) {
      Value *Vector = Extract->getVectorOperand();
      auto Index = constantIndex(Extract->getIndexOperand(), Vector);
      if (!Index)
        break;
      E = {Vector, *Index};
    } else if (auto *Insert = dyn_cast<InsertElementInst>(E.Whole)) {
      auto Index = constantIndex(Insert->getOperand(2), Insert);
      if (!Index)
        break;
      E = E.operand(*Index == E.Index);
    } else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(E.Whole)) {
      if (Shuffle->getMaskValue(E.Index) < 0)
        return {PoisonValue::get(Shuffle->getType()->getElementType())};
      unsigned Index = Shuffle->getMaskValue(E.Index);
      unsigned Count = elementCount(Shuffle->getOperand(0)->getType());
      E = {Shuffle->getOperand(Index / Count), Index % Count};
    } else {
      break;
    }
  }
  if (auto *C = dyn_cast<Constant>(E.Whole); C && C->getType()->isVectorTy())
    if (Constant *Scalar = C->getAggregateElement(E.Index))
      return {Scalar};
  return E;
}

static StringRef contentsOf(Value *Base) {
  constexpr unsigned LargestCopy = 256;
  auto *Table = dyn_cast<GlobalVariable>(Base);
  if (!Table || !Table->isConstant() || !Table->hasDefinitiveInitializer())
    return {};
  Constant *Data = Table->getInitializer();
  if (!isa<ConstantDataArray>(Data) || sys::IsBigEndianHost) {
    if (Table->getDataLayout().getTypeAllocSize(Data->getType()) > LargestCopy)
      return {};
    Data = ReadByteArrayFromGlobal(Table, 0);
  }
  auto *Array = dyn_cast_or_null<ConstantDataArray>(Data);
  return Array ? Array->getRawDataValues() : StringRef();
}

std::optional<TableAddress> bytes::tableAddressOf(LoadInst &Load) {
  const DataLayout &Layout = Load.getDataLayout();
  Value *Base = Load.getPointerOperand();
  unsigned Width = Layout.getIndexTypeSizeInBits(Base->getType());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(Width, 0);
  while (Indices.empty()) {
    auto *Offsets = dyn_cast<GEPOperator>(Base);
    if (!Offsets || !Offsets->collectOffset(Layout, Width, Indices, Offset))
      return std::nullopt;
    Base = Offsets->getPointerOperand();
  }
  if (!Load.isSimple() || Indices.size() != 1)
    return std::nullopt;
  // The table may be a part of a global.
  APInt InGlobal = Offset;
  if (auto *Global = dyn_cast<GlobalVariable>(
          Base->stripAndAccumulateInBoundsConstantOffsets(Layout, InGlobal));
      Global && Global->getType() == Base->getType()) {
    Base = Global;
    Offset = InGlobal;
  }
  auto &[Index, Stride] = Indices.front();
  if (!Offset.isSignedIntN(20) || !Stride.isSignedIntN(20))
    return std::nullopt;
  return TableAddress{Base, Index, Offset.getSExtValue(), Stride.getSExtValue(),
                      contentsOf(Base)};
}

bool Origins::mayGoDeeper() const {
  constexpr unsigned MostLevels = 24, MostElements = 4096;
  return Depth < MostLevels && Traced.size() < MostElements;
}

/// Toward the top if \p Amount is positive.
static Bits shifted(ArrayRef<Bit> From, int Amount, Bit Top = Zero) {
  Bits Result;
  for (int N = -Amount, End = From.size(); Result.size() != From.size(); ++N)
    Result.push_back(N < 0 ? Zero : N < End ? From[N] : Top);
  return Result;
}

/// Adds \p More to \p Sum, unless both can have a one in the same place.
static bool addDisjoint(Bits &Sum, ArrayRef<Bit> More) {
  for (auto [Into, B] : zip_equal(Sum, More))
    if (Into == Zero)
      Into = B;
    else if (B != Zero)
      return false;
  return true;
}

std::optional<Bits> Origins::traceIntrinsic(Element E) {
  unsigned Width = E.width();
  switch (auto ID = cast<IntrinsicInst>(E.Whole)->getIntrinsicID()) {
  case Intrinsic::amdgcn_perm: {
    auto Selectors = numberIn(bitsOf(E.operand(2)));
    if (!Selectors)
      return std::nullopt;
    Bits Data = bitsOf(E.operand(1)), Result;
    Data.append(bitsOf(E.operand(0)));
    for (unsigned Position = 0; Position != Width; Position += 8) {
      unsigned Selector = *Selectors >> Position & 0xff;
      if (Selector < 8)
        append_range(Result, byteAt(Data, 8 * Selector));
      else if (Selector < 12)
        Result.append(8, Data[16 * (Selector - 8) + 15]);
      else
        Result.append(8, Selector == 12 ? Zero : One);
    }
    return Result;
  }
  case Intrinsic::amdgcn_ubfe:
  case Intrinsic::amdgcn_sbfe: {
    auto Start = numberIn(bitsOf(E.operand(1)));
    auto Size = numberIn(bitsOf(E.operand(2)));
    if (!Start || !Size || !*Size || *Size >= 32 || *Start + *Size > 32)
      return std::nullopt;
    Bits Result = shifted(bitsOf(E.operand(0)), -int(*Start));
    Result.truncate(*Size);
    Result.resize(Width, ID == Intrinsic::amdgcn_sbfe ? Result.back() : Zero);
    return Result;
  }
  case Intrinsic::umin:
  case Intrinsic::umax:
  case Intrinsic::smin:
  case Intrinsic::smax: {
    // A limit that is never reached.
    auto *Limit = dyn_cast<ConstantInt>(locate(E.operand(1)).Whole);
    if (Limit && rangeOf(E.operand(0))
                     .icmp(CmpInst::getNonStrictPredicate(
                               MinMaxIntrinsic::getPredicate(ID)),
                           Limit->getValue()))
      return bitsOf(E.operand(0));
    return std::nullopt;
  }
  case Intrinsic::vector_reduce_or: {
    Value *Vector = E.operand(0).Whole;
    Bits Result(Width, Zero);
    for (unsigned N = 0; N != elementCount(Vector->getType()); ++N)
      if (!addDisjoint(Result, bitsOf({Vector, N})))
        return std::nullopt;
    return Result;
  }
  case Intrinsic::bswap: {
    Bits From = bitsOf(E.operand(0)), Result;
    for (unsigned End = Width; End; End -= 8)
      append_range(Result, byteAt(From, End - 8));
    return Result;
  }
  default:
    return std::nullopt;
  }
}

std::optional<Bits> Origins::trace(Instruction &I, unsigned Index) {
  Element E{&I, Index};
  unsigned Width = E.width();
  switch (unsigned Opcode = I.getOpcode()) {
  case Instruction::BitCast:
    return field(I.getOperand(0), Index * Width, Width);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt: {
    Bits Result = bitsOf(E.operand(0));
    Result.resize(Width, Opcode == Instruction::SExt ? Result.back() : Zero);
    return Result;
  }
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr: {
    auto Amount = numberIn(bitsOf(E.operand(1)));
    if (!Amount || *Amount >= Width)
      return std::nullopt;
    Bits From = bitsOf(E.operand(0));
    return shifted(From, Opcode == Instruction::Shl ? *Amount : -int(*Amount),
                   Opcode == Instruction::AShr ? From.back() : Zero);
  }
  case Instruction::And:
  case Instruction::Or: {
    Bit Neutral = Opcode == Instruction::And ? One : Zero;
    Bits Result = bitsOf(E.operand(0)), Other = bitsOf(E.operand(1));
    for (auto [A, B] : zip_equal(Result, Other))
      if (A == Neutral || (!B.Source && B != Neutral))
        A = B;
      else if (A.Source && B.Source && A != B)
        return std::nullopt;
    return Result;
  }
  case Instruction::Mul: {
    // A multiplier such as 0x01010101 makes copies of a field.
    auto *Multiplier = dyn_cast<ConstantInt>(locate(E.operand(1)).Whole);
    if (!Multiplier)
      return std::nullopt;
    Element Field = locate(E.operand(0));
    Bits From = bitsOf(Field), Result(Width, Zero);
    // A field of several sources is put together first, and then copied.
    if (any_of(From,
               [&](Bit B) { return B.Source && B.Source != From[0].Source; }))
      for (auto [N, B] : enumerate(From))
        if (B.Source)
          B = {Field.Whole, unsigned(Field.Index * Width + N)};
    for (unsigned N = 0; N != Width; ++N)
      if (Multiplier->getValue()[N] && !addDisjoint(Result, shifted(From, N)))
        return std::nullopt;
    SawCostlyMove |= !Multiplier->getValue().isSignedIntN(24);
    return Result;
  }
  case Instruction::Add: {
    // Only packing adds without carries, and it shifts or masks an operand.
    if (none_of(I.operand_values(), [](Value *V) {
          auto *Packed = dyn_cast<Instruction>(V);
          return Packed && (Packed->getOpcode() == Instruction::Shl ||
                            Packed->getOpcode() == Instruction::And);
        }))
      return std::nullopt;
    Bits Result = bitsOf(E.operand(0));
    if (!addDisjoint(Result, bitsOf(E.operand(1))))
      return std::nullopt;
    return Result;
  }
  default:
    return isa<IntrinsicInst>(I) ? traceIntrinsic(E) : std::nullopt;
  }
}

static KnownBits knownBitsOf(Element E, const DataLayout &Layout) {
  if (isa<UndefValue>(E.Whole))
    return KnownBits::makeConstant(APInt::getZero(E.width()));
  if (auto *Float = dyn_cast<ConstantFP>(E.Whole))
    return KnownBits::makeConstant(Float->getValue().bitcastToAPInt());
  Type *T = E.Whole->getType();
  if (!T->isIntOrIntVectorTy())
    return KnownBits(E.width());
  // A shallow search is enough, as the trace sees through shifts and masks.
  return computeKnownBits(E.Whole,
                          APInt::getOneBitSet(elementCount(T), E.Index),
                          SimplifyQuery(Layout), MaxAnalysisRecursionDepth / 3);
}

Bits Origins::bitsOf(Element E) {
  E = locate(E);
  if (auto Found = TracedAt.find({E.Whole, E.Index}); Found != TracedAt.end())
    return Traced[Found->second];
  std::optional<Bits> Result;
  if (auto *I = dyn_cast<Instruction>(E.Whole); I && mayGoDeeper()) {
    SaveAndRestore Deeper(Depth, Depth + 1);
    Result = trace(*I, E.Index);
    SawCostlyMove |= Result && isa<ZExtInst>(I) && I->getType()->isVectorTy();
  }
  if (!Result) {
    Result.emplace();
    KnownBits Known = knownBitsOf(E, Pass.F.getDataLayout());
    for (unsigned N = 0, Width = E.width(); N != Width; ++N)
      Result->push_back(Known.Zero[N]  ? Zero
                        : Known.One[N] ? One
                                       : Bit{E.Whole, E.Index * Width + N});
  }
  TracedAt[{E.Whole, E.Index}] = Traced.size();
  return Traced.emplace_back(std::move(*Result));
}

Bits Origins::field(Value *V, unsigned Position, unsigned Width) {
  unsigned Size = V->getType()->getScalarSizeInBits();
  Bits Result;
  while (Result.size() != Width) {
    unsigned Next = Position + Result.size();
    Bits Whole = bitsOf({V, Next / Size});
    append_range(Result, ArrayRef(Whole)
                             .drop_front(Next % Size)
                             .take_front(Width - Result.size()));
  }
  return Result;
}

std::optional<Bit> Origins::startOf(const Byte &B) {
  const auto *First = find_if(B, [](Bit Each) { return Each.Source; });
  if (First == B.end() || First->Source->getType()->isPointerTy())
    return std::nullopt;
  unsigned Before = First - B.begin(), Width = elementOf(*First).width();
  if (First->Position % Width < Before ||
      First->Position % Width - Before + 8 > Width)
    return std::nullopt;
  Bit Start{First->Source, First->Position - Before};
  if (!equal(field(Start.Source, Start.Position, 8), B))
    return std::nullopt;
  return Start;
}

std::pair<const void *, int64_t> Origins::addressOf(LoadInst &Load) {
  // Whole words need no neighbours, so the cheaper answer will do.
  if (Load.getType()->getScalarSizeInBits() >= 32) {
    int64_t Offset = 0;
    const Value *Base = GetPointerBaseWithConstantOffset(
        Load.getPointerOperand(), Offset, Load.getDataLayout());
    return {Base, Offset};
  }
  ScalarEvolution &Evolution = Pass.get<ScalarEvolutionAnalysis>();
  const SCEV *Address = Evolution.getSCEV(Load.getPointerOperand());
  // A constant is the first term of a sum, or of the start of a recurrence.
  const SCEV *First = Address;
  while (isa<SCEVAddExpr, SCEVAddRecExpr>(First))
    First = First->operands().front();
  const auto *Offset = dyn_cast<SCEVConstant>(First);
  if (!Offset || !Offset->getAPInt().isSignedIntN(32))
    return {Address, 0};
  return {Evolution.getMinusSCEV(Address, Offset),
          Offset->getAPInt().getSExtValue()};
}

static ConstantRange rangeOfBits(ArrayRef<Bit> All) {
  if (unsigned Width = widthWithoutSignCopies(All); Width < All.size())
    return ConstantRange::getFull(Width).signExtend(All.size());
  return ConstantRange::fromKnownBits(constantsIn(All), /*IsSigned=*/false);
}

/// The range of one field over all entries that \p Load can read from a
/// constant table.
ConstantRange Origins::rangeOfEntries(LoadInst &Load, unsigned Position,
                                      unsigned Width) {
  constexpr unsigned IndexBits = 11;
  ConstantRange Full = ConstantRange::getFull(Width);
  auto Address = tableAddressOf(Load);
  if (!Address || Address->Contents.empty() || Position % 8 || Width % 8 ||
      Width > 32)
    return Full;
  ConstantRange Indices = rangeOf(Element{Address->Index});
  if (Indices.isEmptySet() || !Indices.isAllNonNegative() ||
      Indices.getActiveBits() > IndexBits)
    return Full;
  int64_t Least = INT64_MAX, Most = INT64_MIN;
  for (int64_t Index = Indices.getUnsignedMin().getZExtValue(),
               Last = Indices.getUnsignedMax().getZExtValue();
       Index <= Last; ++Index) {
    int64_t Start = Address->Offset + Index * Address->Stride + Position / 8;
    if (Start < 0 || Start + Width / 8 > int64_t(Address->Contents.size()))
      return Full;
    uint64_t Entry = 0;
    for (unsigned N = Width / 8; N--;)
      Entry = Entry << 8 | uint8_t(Address->Contents[Start + N]);
    Least = std::min(Least, SignExtend64(Entry, Width));
    Most = std::max(Most, SignExtend64(Entry, Width));
  }
  return ConstantRange::getNonEmpty(APInt(Width, Least, /*isSigned=*/true),
                                    APInt(Width, Most, /*isSigned=*/true) + 1);
}

ConstantRange Origins::rangeOfOperation(Element E) {
  auto Operand = [&](unsigned N) { return rangeOf(E.operand(N)); };
  if (auto *Load = dyn_cast<LoadInst>(E.Whole))
    return rangeOfEntries(*Load, E.Index * E.width(), E.width());
  if (isa<ZExtInst, SExtInst, TruncInst>(E.Whole))
    return Operand(0).castOp(cast<CastInst>(E.Whole)->getOpcode(), E.width());
  if (auto *Binary = dyn_cast<BinaryOperator>(E.Whole);
      Binary && !Binary->isIntDivRem())
    return Operand(0).binaryOp(Binary->getOpcode(), Operand(1));
  if (isa<SelectInst>(E.Whole))
    return Operand(1).unionWith(Operand(2));
  if (auto *Call = dyn_cast<IntrinsicInst>(E.Whole);
      Call && ConstantRange::isIntrinsicSupported(Call->getIntrinsicID())) {
    SmallVector<ConstantRange, 2> Operands;
    for (unsigned N = 0; N != Call->arg_size(); ++N)
      Operands.push_back(Operand(N));
    return ConstantRange::intrinsic(Call->getIntrinsicID(), Operands);
  }
  return ConstantRange::getFull(E.width());
}

ConstantRange Origins::rangeOf(Element E) {
  constexpr unsigned MostLevels = 8;
  E = locate(E);
  if (auto Found = Ranges.find({E.Whole, E.Index}); Found != Ranges.end())
    return Found->second;
  ConstantRange Result = rangeOfBits(bitsOf(E));
  if (RangeDepth < MostLevels && mayGoDeeper()) {
    SaveAndRestore Deeper(RangeDepth, RangeDepth + 1);
    // Only poison has no value, and any range will do for that.
    if (ConstantRange Both = Result.intersectWith(rangeOfOperation(E));
        !Both.isEmptySet())
      Result = Both;
  }
  Ranges.try_emplace({E.Whole, E.Index}, Result);
  return Result;
}

ConstantRange Origins::rangeOf(const Byte &B) {
  ConstantRange Result = rangeOfBits(B);
  auto Start = startOf(B);
  if (!Start || !Start->Source->getType()->isIntOrIntVectorTy())
    return Result;
  Key At{Start->Source, Start->Position};
  if (auto Found = ByteRanges.find(At); Found != ByteRanges.end())
    return Found->second;
  Element E = elementOf(*Start);
  ConstantRange More = ConstantRange::getFull(8);
  if (auto *Load = dyn_cast<LoadInst>(E.Whole))
    More = rangeOfEntries(*Load, Start->Position, 8);
  else if (Start->Position % E.width() == 0)
    More = rangeOf(E).zextOrTrunc(8);
  if (ConstantRange Both = Result.intersectWith(More); !Both.isEmptySet())
    Result = Both;
  ByteRanges.try_emplace(At, Result);
  return Result;
}

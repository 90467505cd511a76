//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The code for an operation on four bytes at once.
///
/// A plain 32-bit instruction does if the ranges show that nothing carries from
/// one byte to the next. Otherwise the packed 16-bit instructions do the even
/// and the odd bytes, and a v_perm_b32 joins them.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

static constexpr uint32_t TopBits = inEachByte(0x80), OddBytes = 0xff00ff00;
/// Selectors that take the odd bytes of one word, and the even or the odd bytes
/// of another for the places between.
static constexpr uint32_t OddAndEven = 0x07020500, OddAndOdd = 0x07030501;

Value *Packer::operand(const Group &Ops, unsigned N) {
  return packWord({Ops[0].Operands[N], Ops[1].Operands[N], Ops[2].Operands[N],
                   Ops[3].Operands[N]});
}

/// Whether \p Holds is true for the ranges of the operands of each operation.
static bool inAllRanges(
    Origins &O, ArrayRef<ByteOp> Ops,
    function_ref<bool(const ConstantRange &, const ConstantRange &)> Holds) {
  return all_of(Ops, [&](const ByteOp &Op) {
    return Holds(O.rangeOf(Op.Operands[0]), O.rangeOf(Op.Operands[1]));
  });
}

static Value *asHalves(IRBuilderBase &Builder, Value *Word) {
  return Builder.CreateBitCast(Word,
                               FixedVectorType::get(Builder.getInt16Ty(), 2));
}

static Value *onHalves(IRBuilderBase &Builder, Instruction::BinaryOps Opcode,
                       Value *A, Value *B) {
  return Builder.CreateBitCast(
      Builder.CreateBinOp(Opcode, asHalves(Builder, A), asHalves(Builder, B)),
      Builder.getInt32Ty());
}

/// For a saturating operation, a minimum or a maximum. Each byte is the top of
/// 16 bits, where what lies below it in \p A cannot change the result.
Value *Packer::inHalves(Intrinsic::ID ID, Value *A, Value *B) {
  bool NeedsMask = !is_contained(
      {Intrinsic::umin, Intrinsic::umax, Intrinsic::smin, Intrinsic::smax}, ID);
  auto Call = [&](Value *X, Value *Y) {
    return Builder.CreateBitCast(
        Builder.CreateBinaryIntrinsic(ID, asHalves(Builder, X),
                                      asHalves(Builder, Y)),
        Builder.getInt32Ty());
  };
  Value *Odd = Call(A, NeedsMask ? Builder.CreateAnd(B, OddBytes) : B);
  Value *Raised = NeedsMask ? onHalves(Builder, Instruction::Shl, B,
                                       Builder.getInt32(0x00080008))
                            : shift(B, 8);
  return permute(Odd, Call(shift(A, 8), Raised), OddAndOdd);
}

Value *Packer::addOrSubtract(const Group &Ops, bool IsSum) {
  auto Opcode = IsSum ? Instruction::Add : Instruction::Sub;
  Value *A = operand(Ops, 0), *B = operand(Ops, 1);
  // What leaves the top byte does no harm.
  if (inAllRanges(O, ArrayRef(Ops).drop_back(), [&](auto &X, auto &Y) {
        return (IsSum ? X.unsignedAddMayOverflow(Y)
                      : X.unsignedSubMayOverflow(Y)) ==
               ConstantRange::OverflowResult::NeverOverflows;
      }))
    return Builder.CreateBinOp(Opcode, A, B);

  if (inAllRanges(O, Ops,
                  [](auto &X, auto &) { return X.isAllNonNegative(); })) {
    if (IsSum && isa<Constant>(B)) {
      Value *Sum = Builder.CreateAdd(A, Builder.CreateAnd(B, ~TopBits));
      return Builder.CreateXor(Sum, Builder.CreateAnd(B, TopBits));
    }
    // Each byte borrows from its own top bit.
    if (!IsSum && inAllRanges(O, Ops, [](auto &, auto &Y) {
          return Y.isAllNonNegative();
        }))
      return Builder.CreateXor(
          Builder.CreateSub(Builder.CreateOr(A, TopBits), B), TopBits);
  }
  Value *Odd = onHalves(Builder, Opcode, A, Builder.CreateAnd(B, OddBytes));
  return permute(Odd, onHalves(Builder, Opcode, A, B), OddAndEven);
}

/// Negates the bytes of \p Word where \p Mask is 0xff. None of those may be 0.
static Value *negate(IRBuilderBase &Builder, Value *Word, Value *Mask) {
  Value *Flipped = Builder.CreateXor(Word, Mask);
  return Builder.CreateAdd(Flipped, Builder.CreateAnd(Mask, inEachByte(1)));
}

/// `(x ^ m) - m` is -x where the byte m is 0xff, and x where it is 0. If no x
/// is 0 or -128, then adding 1 to ~x neither carries nor saturates.
Value *Packer::negateWhereSet(const Group &Ops) {
  Group Flips;
  for (const ByteOp &Op : Ops) {
    const Byte &Mask = Op.Operands[1];
    auto Flip = operationOf(O, Op.Operands[0]);
    if (signedWidth(Mask) != 1 || !Flip || Flip->Kind != ByteOp::Xor)
      return nullptr;
    if (Flip->Operands[0] == Mask)
      std::swap(Flip->Operands[0], Flip->Operands[1]);
    ConstantRange Values = O.rangeOf(Flip->Operands[0]);
    if (Flip->Operands[1] != Mask || Values.contains(APInt(8, 0)) ||
        Values.contains(APInt(8, 0x80)))
      return nullptr;
    Flips.push_back(*Flip);
  }
  Value *Mask = operand(Flips, 1);
  return negate(Builder, operand(Flips, 0), Mask);
}

/// (a + b + round) / 2 for each byte. Its top bit is the carry of the sum.
static Value *average(IRBuilderBase &Builder, Value *A, Value *B,
                      bool RoundsUp) {
  return Builder.CreateIntrinsic(
      Intrinsic::amdgcn_lerp, {A, B, Builder.getInt32(inEachByte(RoundsUp))});
}

Value *Packer::compare(const Group &Ops) {
  Value *A = operand(Ops, 0), *B = operand(Ops, 1);
  bool IsInverted = Ops[0].IsInverted;
  Value *Carries;
  if (Ops[0].Kind == ByteOp::Equal) {
    Value *Differences = Builder.CreateXor(A, B);
    if (inAllRanges(O, Ops, [](auto &X, auto &Y) {
          return X.binaryXor(Y).getUnsignedMax().ule(0xff - SelectZero);
        })) {
      Value *Differs = maskOfNonZero(Differences);
      return IsInverted ? Differs : Builder.CreateNot(Differs);
    }
    // d + 255 carries unless d is 0, and ~d + 1 only then.
    Carries = IsInverted
                  ? average(Builder, Differences, Builder.getInt32(~0u), false)
                  : average(Builder, Builder.CreateNot(Differences),
                            Builder.getInt32(0), true);
  } else {
    // a + ~b carries if a > b, and ~a + b + 1 if not.
    uint32_t Bias = Ops[0].Kind == ByteOp::SGreater ? TopBits : 0;
    A = Builder.CreateXor(A, IsInverted ? ~Bias : Bias);
    B = Builder.CreateXor(B, IsInverted ? Bias : ~Bias);
    Carries = average(Builder, A, B, IsInverted);
  }
  return maskOfNonZero(Builder.CreateAnd(Carries, TopBits));
}

/// For 16 constants. Each half of the table gets the whole index, the upper one
/// with bit 3 flipped, and the two results are xor-ed. For the selectors 8 to
/// 15, v_perm_b32 gives signs of entries, 0 or 0xff. These are known, so the
/// entries of the other half can cancel them.
Value *Packer::lookUpSixteen(ArrayRef<Bit> Table, Value *Indices) {
  std::array<std::array<uint8_t, 8>, 2> Halves;
  // Each entry depends on a later one only.
  for (unsigned N : reverse(seq(8u)))
    for (unsigned Half : {0, 1}) {
      bool Stray = N < 4 ? Halves[!Half][2 * N + 1] >> 7 : 8 + N > SelectZero;
      Halves[Half][N] = *valueOf(byteAt(Table, 64 * Half + 8 * N)) ^ -Stray;
    }
  auto Read = [&](const std::array<uint8_t, 8> &Entries, Value *Selectors) {
    return permute(Builder.getInt32(support::endian::read32le(&Entries[4])),
                   Builder.getInt32(support::endian::read32le(&Entries[0])),
                   Selectors);
  };
  Value *Selectors = Builder.CreateAnd(Indices, inEachByte(15));
  Value *Low = Read(Halves[0], Selectors);
  return Builder.CreateXor(
      Low, Read(Halves[1], Builder.CreateXor(Selectors, inEachByte(8))));
}

/// One v_perm_b32 reads eight entries. Each further bit of the index chooses
/// between two results with another.
Value *Packer::lookUp(const Group &Ops) {
  ArrayRef<Bit> Table = Ops[0].Table;
  unsigned Entries = Table.size() / 8;
  Value *Indices = operand(Ops, 0);
  Value *Selectors =
      Builder.CreateAnd(Indices, inEachByte(std::min(Entries, 8u) - 1));
  auto TableWord = [&](unsigned First) {
    SmallVector<Byte, 4> Word(4);
    for (auto [N, B] : enumerate(Word))
      if (First + N < Entries)
        B = byteAt(Table, 8 * (First + N));
      else
        B.fill(AnyBit);
    // An entry that is not read may be poison.
    return frozen(packWord(Word));
  };
  SmallVector<Value *, 4> Results;
  unsigned Step = Entries >= 16 && isConstant(Table) ? 16 : 8;
  for (unsigned First = 0; First < Entries; First += Step) {
    if (Step == 16) {
      Results.push_back(lookUpSixteen(Table.drop_front(8 * First), Indices));
      continue;
    }
    Value *Low = TableWord(First);
    Results.push_back(
        permute(Entries > 4 ? TableWord(First + 4) : Low, Low, Selectors));
  }
  for (int Position = Log2_32(Step); Results.size() > 1; ++Position) {
    Value *Chooser = Builder.CreateOr(
        Builder.CreateAnd(shift(Indices, 2 - Position), inEachByte(4)),
        0x03020100);
    for (unsigned N = 0; N != Results.size() / 2; ++N)
      Results[N] = permute(Results[2 * N + 1], Results[2 * N], Chooser);
    Results.truncate(Results.size() / 2);
  }
  return Results.front();
}

Value *Packer::compute(const Group &Ops) {
  ByteOp::KindTy Kind = Ops[0].Kind;
  if (Kind == ByteOp::Sub || Kind == ByteOp::SSubSat)
    if (Value *Negated = negateWhereSet(Ops))
      return Negated;
  if (all_of(Ops,
             [&](const ByteOp &Op) { return simplestKind(O, Op) != Kind; }))
    Kind = simplestKind(O, Ops[0]);

  switch (Kind) {
  case ByteOp::Add:
  case ByteOp::Sub:
    return addOrSubtract(Ops, Kind == ByteOp::Add);
  case ByteOp::Equal:
  case ByteOp::UGreater:
  case ByteOp::SGreater:
    return compare(Ops);
  case ByteOp::Absolute: {
    Value *Word = operand(Ops, 0);
    return negate(Builder, Word,
                  maskOfNonZero(Builder.CreateAnd(Word, TopBits)));
  }
  case ByteOp::LookUp:
    return lookUp(Ops);
  default:
    break;
  }

  Value *A = operand(Ops, 0), *B = operand(Ops, 1);
  switch (Kind) {
  case ByteOp::And:
    return Builder.CreateAnd(A, B);
  case ByteOp::Or:
    return Builder.CreateOr(A, B);
  case ByteOp::Xor:
    return Builder.CreateXor(A, B);
  case ByteOp::Mul: {
    Value *High = shift(A, -8);
    Value *Odd = onHalves(Builder, Instruction::Mul, High,
                          Builder.CreateAnd(B, OddBytes));
    return permute(Odd, onHalves(Builder, Instruction::Mul, A, B), OddAndEven);
  }
  case ByteOp::UMin:
    return inHalves(Intrinsic::umin, A, B);
  case ByteOp::UMax:
    return inHalves(Intrinsic::umax, A, B);
  case ByteOp::SMin:
    return inHalves(Intrinsic::smin, A, B);
  case ByteOp::SMax:
    return inHalves(Intrinsic::smax, A, B);
  case ByteOp::UAddSat:
    return inHalves(Intrinsic::uadd_sat, A, B);
  case ByteOp::SAddSat:
    return inHalves(Intrinsic::sadd_sat, A, B);
  case ByteOp::USubSat:
    return inHalves(Intrinsic::usub_sat, A, B);
  case ByteOp::SSubSat:
    return inHalves(Intrinsic::ssub_sat, A, B);
  case ByteOp::Average:
  case ByteOp::AverageUp:
    return average(Builder, A, B, Kind == ByteOp::AverageUp);
  case ByteOp::Distance: {
    Value *Larger = inHalves(Intrinsic::umax, A, B);
    // The smaller one is a ^ b ^ larger.
    return Builder.CreateSub(
        Larger, Builder.CreateXor(Builder.CreateXor(A, B), Larger));
  }
  case ByteOp::Select: {
    // What is not chosen may be poison.
    Value *Otherwise = frozen(operand(Ops, 2));
    return Builder.CreateXor(
        Builder.CreateAnd(Builder.CreateXor(frozen(B), Otherwise), A),
        Otherwise);
  }
  default:
    llvm_unreachable("the first switch has the other kinds");
  }
}

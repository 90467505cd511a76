//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registers come from the MCInst, which knows their widths. Constants and
/// modifiers come from the encoding, because LLVM does not install the tables
/// that name those operands. Source: RDNA 3 ISA guide, "Microcode Formats".
//===----------------------------------------------------------------------===//

#include "McTarget.h"
#include "Stages.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;

namespace {
/// Those after Other have the value of their top six bits.
enum class Encoding {
  Sop,
  Sopk,
  Vop,
  Other,
  Vopd = 0x32,
  Vop3p = 0x33,
  Vop3 = 0x35,
  Ds = 0x36,
  Flat = 0x37,
  Mubuf = 0x38,
  Mimg = 0x3c,
  Smem = 0x3d
};

/// Values of a source field.
enum : unsigned {
  FirstInteger = 128,
  FirstNegative = 193,
  LastNegative = 208,
  Dpp8 = 233,
  Dpp8ReadsInactive = 234,
  FirstAperture = 235,
  LastAperture = 238,
  FirstReal = 240,
  LastReal = 248,
  Dpp16 = 250,
};

class OperandReader {
public:
  OperandReader(const DecodedInst &I, ArrayRef<uint8_t> Bytes,
                const McTarget &Mc, DecodedOperation &Result);
  void readHalf(unsigned Side);
  void readSingle();

  bool IsKnown = true;

private:
  unsigned field(unsigned First, unsigned Width = 1) const {
    return Bits >> First & maskTrailingOnes<unsigned>(Width);
  }
  unsigned sourceField(unsigned Source) const;
  void addOperand(const MCOperand &Op, unsigned Field = 0);
  bool isAllowed(const MCOperand &Op, const DecodedOperand &A,
                 const MCOperandInfo &Info) const;
  unsigned addOperands();
  void readDpp(unsigned Field);
  void readValuModifiers(unsigned NumResults);
  void readFlatAddress(unsigned NumResults);

  const DecodedInst &I;
  const McTarget &Mc;
  const MCInstrDesc &Desc;
  const TargetBindings &Bindings = McTarget::bindings();
  DecodedOperation &Result;
  /// The first two words, and the last, which holds a literal or DPP controls.
  uint64_t Bits;
  uint32_t LastWord;
  Encoding Format;
  bool HasConstant;
};
} // namespace

static Encoding encodingOf(uint32_t Word) {
  if (Word >> 31 == 0)
    return Encoding::Vop;
  // The last three opcodes of SOPK stand for SOP1, SOPC and SOPP. SOPP has an
  // immediate, as SOPK does.
  if (Word >> 30 == 2)
    return Word >> 28 == 0xb && Word >> 23 != 0x17d && Word >> 23 != 0x17e
               ? Encoding::Sopk
               : Encoding::Sop;
  // Interpolation and direct LDS loads share the top six bits of VOP3P.
  return Word >> 24 > 0xcc && Word >> 24 <= 0xcf ? Encoding::Other
                                                 : Encoding(Word >> 26);
}

/// No other opcode of these encodings is always a word longer than the rest.
bool tandem::hasConstantOperand(ArrayRef<uint8_t> Bytes,
                                const MCInstrDesc &Desc, bool IsDpp) {
  Encoding Format = encodingOf(support::endian::read32le(Bytes.data()));
  if (Format == Encoding::Vop || Format == Encoding::Sop)
    return Desc.getSize() > 4 && !IsDpp;
  return Format == Encoding::Vopd && Desc.getSize() > 8;
}

OperandReader::OperandReader(const DecodedInst &I, ArrayRef<uint8_t> Bytes,
                             const McTarget &Mc, DecodedOperation &Result)
    : I(I), Mc(Mc), Desc(Mc.Instrs->get(I.MC.getOpcode())), Result(Result) {
  assert(I.IsValid && Bytes.size() >= I.Size && "needs the whole encoding");
  using namespace support::endian;
  Bits = I.Size > 4 ? read64le(Bytes.data()) : read32le(Bytes.data());
  LastWord = read32le(&Bytes[I.Size - 4]);
  Format = encodingOf(Bits);
  HasConstant = hasConstantOperand(Bytes, Desc, I.IsDpp);
}

/// The field of a source that may be a constant, or 0.
unsigned OperandReader::sourceField(unsigned Source) const {
  switch (Format) {
  case Encoding::Sop:
    return field(8 * Source, 8);
  case Encoding::Vop:
    return Source == 0 ? field(0, 9) : 0;
  case Encoding::Vop3:
  case Encoding::Vop3p:
    return field(32 + 9 * Source, 9);
  default:
    return 0;
  }
}

void OperandReader::addOperand(const MCOperand &Op, unsigned Field) {
  static constexpr double Reals[] = {
      0.5, -0.5, 1, -1, 2, -2, 4, -4, numbers::inv_pi / 2};
  using D = DecodedOperand;
  D &A = Result.Args.emplace_back(D::constant(D::Integer, 0));
  if (Field >= FirstInteger && Field < FirstNegative) {
    A.Bits = Field - FirstInteger;
  } else if (Field >= FirstNegative && Field <= LastNegative) {
    A.Bits = ~uint64_t(Field - FirstNegative);
  } else if (Field >= FirstAperture && Field <= LastAperture) {
    A = D::constant(D::Aperture, Field - FirstAperture);
  } else if (Field >= FirstReal && Field <= LastReal) {
    A = D::constant(D::Real, bit_cast<uint64_t>(Reals[Field - FirstReal]));
  } else if (!Op.isReg()) {
    A = D::constant(D::Literal, LastWord);
  } else if (const RegisterInfo &Info = Bindings[Op.getReg()];
             !Info.Encoded.isSgpr() || Info.Encoded.Value != sreg::Null) {
    IsKnown &= Info.Encoded.isReg();
    A = {Info.Encoded.isVgpr() ? D::Vgpr : D::Sgpr,
         Info.Part == RegisterInfo::High16  ? D::High
         : Info.Part == RegisterInfo::Low16 ? D::Low
                                            : D::Whole,
         Info.Encoded.Width, uint16_t(Info.Encoded.Value)};
  }
}

/// A field can encode more than its instruction takes, such as an SGPR where
/// only a VGPR will do. LLVM decodes that all the same.
bool OperandReader::isAllowed(const MCOperand &Op, const DecodedOperand &A,
                              const MCOperandInfo &Info) const {
  if (A.Kind == DecodedOperand::Literal && I.IsDpp)
    return false;
  if (!Op.isReg() && Info.OperandType == MCOI::OPERAND_REGISTER)
    return false;
  unsigned Mode = Mc.Subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  return any_of(
      Mc.Registers->getRegClass(Mc.Instrs->getOpRegClassID(Info, Mode)),
      [&](MCRegister Reg) {
        return Bindings[Reg].Whole.isVgpr() == A.isVgpr();
      });
}

/// Returns how many of the operands are results.
unsigned OperandReader::addOperands() {
  // LLVM lists a destination that M0 indexes as the first source.
  unsigned NumResults = std::max<unsigned>(
      Desc.getNumDefs(), Desc.hasImplicitUseOfPhysReg(
                             Bindings.registerFor(Operand::sgpr(sreg::M0))) &&
                             (I.Op->isValu() || Format == Encoding::Sop));
  unsigned NumSeen = 0;
  for (auto [Index, Op, Info] : zip(seq(I.MC.size()), I.MC, Desc.operands())) {
    // WMMA is tied only for the register allocator: C has a field of its own.
    bool IsTied = Desc.getOperandConstraint(Index, MCOI::TIED_TO) >= 0;
    // Under DPP, mixlo and mixhi list their result again after three sources.
    IsTied |= Format == Encoding::Vop3p && NumSeen > 3;
    if ((IsTied && !I.Op->isWmma()) || (Op.isReg() && !Op.getReg()))
      continue;
    if (Info.RegClass < 0) {
      if (HasConstant)
        addOperand(Op);
      continue;
    }
    // A buffer's scalar offset, its only constant, is the last operand.
    bool IsOffset = Format == Encoding::Mubuf && !Result.Args.empty() &&
                    Result.Args.back().isSgpr();
    addOperand(Op, IsOffset               ? field(56, 8)
                   : NumSeen < NumResults ? 0
                                          : sourceField(NumSeen - NumResults));
    IsKnown &= isAllowed(Op, Result.Args.back(), Info);
    ++NumSeen;
  }
  return NumResults;
}

/// The lane of its row that \p Lane reads, or a negative number if that is
/// outside the row. Nothing for a reserved \p Control.
static std::optional<int> dppSource(unsigned Control, int Lane) {
  int Amount = Control & 15;
  if (Control < 0x100) // quad_perm
    return (Lane & 12) | (Control >> Lane % 4 * 2 & 3);
  if (Control > 0x100 && Control < 0x110) // row_shl
    return Lane + Amount < 16 ? Lane + Amount : -1;
  if (Control > 0x110 && Control < 0x120) // row_shr
    return Lane - Amount;
  if (Control > 0x120 && Control < 0x130) // row_ror
    return (Lane - Amount) & 15;
  if (Control == 0x140 || Control == 0x141) // row_mirror, row_half_mirror
    return Lane ^ (Amount ? 7 : 15);
  if (Control >= 0x150 && Control < 0x170) // row_share, row_xmask
    return Control < 0x160 ? Amount : Lane ^ Amount;
  return std::nullopt;
}

void OperandReader::readDpp(unsigned Field) {
  assert((Field == Dpp8 || Field == Dpp8ReadsInactive || Field == Dpp16) &&
         "src0 selects the form of DPP");
  LaneShuffle &Dpp = Result.Dpp.emplace();
  bool IsDpp8 = Field != Dpp16;
  for (int Lane = 0; Lane < 16; ++Lane) {
    std::optional<int> From =
        IsDpp8 ? (Lane & 8) | (LastWord >> (8 + Lane % 8 * 3) & 7)
               : dppSource(LastWord >> 8 & 0x1ff, Lane);
    IsKnown &= From.has_value();
    Dpp.From[Lane] = From.value_or(-1);
  }
  Dpp.ZeroIfInvalid = IsDpp8 || LastWord >> 19 & 1;
  Dpp.ReadsInactive = IsDpp8 ? Field == Dpp8ReadsInactive : LastWord >> 18 & 1;
  unsigned Rows = LastWord >> 28, Banks = LastWord >> 24;
  for (unsigned Lane = 0; !IsDpp8 && Lane < 64; ++Lane)
    if (!(Rows >> Lane / 16 & Banks >> Lane / 4 % 4 & 1))
      Dpp.Enabled &= ~(uint64_t(1) << Lane);
}

void OperandReader::readValuModifiers(unsigned NumResults) {
  if (I.IsDpp)
    readDpp(sourceField(0));
  unsigned Neg = 0, Abs = 0;
  if (Format == Encoding::Vop3p) {
    Result.NegHi = field(8, 3);
    Result.OpSel = field(11, 3);
    Result.OpSelHi = field(59, 2) | field(14) << 2;
    Result.NegLo = field(61, 3);
  } else if (Format == Encoding::Vop3) {
    // A second result takes the place of abs and op_sel.
    Abs = NumResults < 2 ? field(8, 3) : 0;
    Result.OpSel = NumResults < 2 ? field(11, 4) : 0;
    Result.Scale = field(59, 2) == 3 ? -1 : field(59, 2);
    Neg = field(61, 3);
  } else if (sourceField(0) == Dpp16) {
    Neg = field(52) | field(54) << 1;
    Abs = field(53) | field(55) << 1;
  }
  for (auto [Index, Source] : enumerate(drop_begin(Result.Args, NumResults))) {
    Source.Neg = Neg >> Index & 1;
    Source.Abs = Abs >> Index & 1;
  }
  if (Format != Encoding::Vop)
    Result.Clamp = field(15);
  else if (Desc.hasImplicitDefOfPhysReg(
               Bindings.registerFor(Operand::sgpr(sreg::VccLo, 2))))
    Result.Args.insert(Result.Args.begin() + NumResults,
                       Result.laneMask(sreg::VccLo));
}

/// LLVM's order varies, and it leaves out an address that is `off`. Assembly
/// has the vector address, the data, and then the scalar address.
void OperandReader::readFlatAddress(unsigned NumResults) {
  bool IsFlat = field(16, 2) == 0, IsScratch = field(16, 2) == 1;
  Result.Immediate = IsFlat ? field(0, 13) : SignExtend32<13>(field(0, 13));
  auto &Args = Result.Args;
  auto *Scalar = find_if(Args, [](auto &A) { return !A.isVgpr(); });
  if (Scalar != Args.end())
    Scalar = std::rotate(Scalar, Scalar + 1, Args.end());
  bool HasScalar = Scalar != Args.end();
  if (IsScratch && field(55))
    std::rotate(Args.begin() + NumResults, Scalar - 1, Scalar);
  else if (IsScratch)
    Args.insert(Args.begin() + NumResults, DecodedOperand());
  if (!IsFlat && !HasScalar)
    Args.emplace_back();
}

void OperandReader::readSingle() {
  // By the dim field: 1D, 2D, 3D, cube, and then arrays and multisampling.
  static constexpr uint8_t Coordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
  unsigned NumResults = addOperands();
  switch (Format) {
  case Encoding::Sop:
    return;
  case Encoding::Sopk:
    Result.Immediate = field(0, 16);
    if (I.Size > 4)
      addOperand(MCOperand());
    return;
  case Encoding::Vop:
  case Encoding::Vop3:
  case Encoding::Vop3p:
    return readValuModifiers(NumResults);
  case Encoding::Smem:
    Result.Immediate = SignExtend32<21>(field(32, 21));
    return;
  case Encoding::Ds:
    Result.Immediate = field(0, 16);
    IsKnown &= !field(17); // gds
    return;
  case Encoding::Flat:
    Result.Glc = field(14);
    return readFlatAddress(NumResults);
  case Encoding::Mubuf:
    Result.Immediate = field(0, 12);
    Result.Glc = field(14);
    Result.OffEn = field(54);
    Result.IdxEn = field(55);
    if (!Result.OffEn && !Result.IdxEn && !Result.Args.empty())
      Result.Args.insert(Result.Args.begin() + 1, DecodedOperand());
    IsKnown &= !field(53); // tfe
    return;
  case Encoding::Mimg:
    Result.NumCoordinates = Coordinates[field(2, 3)];
    Result.DMask = field(8, 4);
    Result.A16 = field(16);
    Result.D16 = field(17);
    IsKnown &= !field(53, 2); // tfe and lwe
    return;
  default:
    IsKnown = false;
  }
}

/// LLVM lists both destinations, then X's sources, then Y's.
void OperandReader::readHalf(unsigned Side) {
  assert(Format == Encoding::Vopd && "only a pair has halves");
  OpId Op = (Side ? I.Y : I).Op->Id;
  unsigned First = 2 + (Side ? numExplicitSources(I.Op->Id) : 0);
  Result.Mnemonic = rowOf(Op).Mnemonic;
  Result.IsHalfOfPair = true;
  addOperand(I.MC.getOperand(Side));
  for (unsigned Port : seq(numExplicitSources(Op) - accumulates(Op)))
    addOperand(I.MC.getOperand(First + Port), Port ? 0 : field(32 * Side, 9));
}

bool tandem::readOperands(const DecodedInst &I, unsigned Side,
                          ArrayRef<uint8_t> Bytes, const McTarget &Mc,
                          DecodedOperation &Result) {
  OperandReader Reader(I, Bytes, Mc, Result);
  if (I.isPair())
    Reader.readHalf(Side);
  else
    Reader.readSingle();
  return Reader.IsKnown;
}

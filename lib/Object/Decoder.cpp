//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs LLVM's disassembler, and turns each MCInst into an Inst.
//===----------------------------------------------------------------------===//

#include "tandem/Object/Decoder.h"
#include "McTarget.h"
#include "Stages.h"
#include "tandem/Object/DppFlow.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;

namespace {
/// What all instructions with one of LLVM's opcodes share.
struct OpcodeShape {
  const Opcode *Op = nullptr;
  std::optional<std::array<OpId, 2>> Halves;
  SmallVector<Operand, 2> ImplicitDefs, ImplicitSrcs;
  bool IsDpp = false;
  bool HasImm16 = false;
};
} // namespace

struct Decoder::Impl {
  Impl(const Chip &C, unsigned WaveSize)
      : Target(C), WaveSize(WaveSize),
        Mc(HsaTriple, C,
           WaveSize == 64 ? "+wavefrontsize64,+real-true16"
                          : "+wavefrontsize32,+real-true16"),
        Disassembler(Mc.Target.createMCDisassembler(*Mc.Subtarget, Mc.Context)),
        Printer(Mc.Target.createMCInstPrinter(Mc.Triple, 0, *Mc.AsmInfo,
                                              *Mc.Instrs, *Mc.Registers)) {}

  Operand registerOperand(MCRegister Reg) const {
    return Bindings[Reg].Encoded;
  }
  void addImplicit(ArrayRef<MCPhysReg> Regs, bool KeepExec,
                   SmallVectorImpl<Operand> &Result);
  const OpcodeShape &shapeOf(unsigned McOpcode);
  Operand source(const MCOperand &Op, std::optional<uint32_t> Literal);
  bool adaptPair(ArrayRef<uint8_t> Bytes, MCInst &MC, const OpcodeShape &Shape,
                 std::optional<uint32_t> Literal, Inst &Result);
  void adaptSingle(const MCInst &MC, const OpcodeShape &Shape,
                   std::optional<uint32_t> Literal, Inst &Result);
  bool disassemble(ArrayRef<uint8_t> Bytes, MCInst &MC, Inst &Result);
  bool decode(ArrayRef<uint8_t> Bytes, MCInst &MC, Inst &Result);

  const Chip &Target;
  unsigned WaveSize;
  McTarget Mc;
  const TargetBindings &Bindings = McTarget::bindings();
  std::unique_ptr<MCDisassembler> Disassembler;
  std::unique_ptr<MCInstPrinter> Printer;
  raw_null_ostream Comments;
  DenseMap<unsigned, OpcodeShape> Shapes;
  /// By encoding. LLVM's disassembler is slow, and half of all code repeats.
  StringMap<std::pair<MCInst, Inst>, BumpPtrAllocator> Known;
  /// For pairs in wave64 code, which LLVM decodes only as wave32.
  std::unique_ptr<Impl> Wave32;
};

void Decoder::Impl::addImplicit(ArrayRef<MCPhysReg> Regs, bool KeepExec,
                                SmallVectorImpl<Operand> &Result) {
  for (MCPhysReg Reg : Regs) {
    Operand Op = registerOperand(Reg);
    if (!Op.isSgpr() || (Op.Value == sreg::ExecLo && !KeepExec))
      continue;
    // LLVM's tables name the whole lane mask in both wave sizes.
    Op.Width = std::min<unsigned>(Op.Width, WaveSize / 32);
    if (!is_contained(Result, Op))
      Result.push_back(Op);
  }
}

const OpcodeShape &Decoder::Impl::shapeOf(unsigned McOpcode) {
  auto [It, IsNew] = Shapes.try_emplace(McOpcode);
  OpcodeShape &Shape = It->second;
  if (!IsNew)
    return Shape;
  const MCInstrDesc &Desc = Mc.Instrs->get(McOpcode);
  if ((Shape.Halves = Bindings.halvesOf(McOpcode)))
    return Shape;
  Shape.Op = &Bindings.opcode(McOpcode);
  Shape.IsDpp = Bindings.isDpp(McOpcode);
  Shape.HasImm16 = is_contained({OpClass::Wait, OpClass::Delay,
                                 OpClass::Control, OpClass::Branch},
                                Shape.Op->Class) &&
                   any_of(Desc.operands(), [](const MCOperandInfo &Info) {
                     return Info.RegClass < 0;
                   });
  // Vector instructions read EXEC as a mask of lanes, and not as data.
  bool IsScalar = Shape.Op->Class >= OpClass::Salu &&
                  Shape.Op->Class <= OpClass::ScalarLoad;
  addImplicit(Desc.implicit_defs(), /*KeepExec=*/true, Shape.ImplicitDefs);
  addImplicit(Desc.implicit_uses(), /*KeepExec=*/IsScalar, Shape.ImplicitSrcs);
  return Shape;
}

Operand Decoder::Impl::source(const MCOperand &Op,
                              std::optional<uint32_t> Literal) {
  if (Op.isReg())
    return asSource(registerOperand(Op.getReg()));
  if (!Op.isImm())
    return {Operand::Literal, 1, Literal.value_or(0)};
  // A double keeps its constant in the high half.
  uint64_t Bits = Op.getImm();
  uint32_t Value = Lo_32(Bits) ? Lo_32(Bits) : Hi_32(Bits);
  bool IsLiteral = Literal && (Value == *Literal ||
                               (Value == (*Literal & 0xffff) && Value > 64));
  return {IsLiteral ? Operand::Literal : Operand::Inline, 1, Value};
}

/// LLVM lists both destinations, then X's sources, then Y's.
bool Decoder::Impl::adaptPair(ArrayRef<uint8_t> Bytes, MCInst &MC,
                              const OpcodeShape &Shape,
                              std::optional<uint32_t> Literal, Inst &Result) {
  unsigned Next = 2;
  for (auto [Side, Op] : enumerate(*Shape.Halves)) {
    unsigned NumSources = numExplicitSources(Op);
    if (Next + NumSources > MC.size())
      return false;
    // LLVM decodes Y's accumulator without the lowest bit of its number.
    if (accumulates(Op))
      MC.getOperand(Next + 2) = MC.getOperand(Side);
    PairHalf H{Op, registerOperand(MC.getOperand(Side).getReg()).Value, {}};
    for (unsigned Port = 0; Port != NumSources; ++Port)
      H.Srcs[Port] = source(MC.getOperand(Next++), Literal);
    // A literal can have the value of an inline constant; the field tells.
    constexpr unsigned Src0Mask = 0x1ff, LiteralCode = 255;
    unsigned Src0 = support::endian::read16le(&Bytes[4 * Side]) & Src0Mask;
    if (H.Srcs[0].isConstant())
      H.Srcs[0].Kind = Src0 == LiteralCode ? Operand::Literal : Operand::Inline;
    if (Op == OpId::Cndmask)
      H.Srcs[2] = Operand::sgpr(sreg::VccLo);
    (Side ? Result.Y : Result) = asOperation(H);
  }
  return true;
}

void Decoder::Impl::adaptSingle(const MCInst &MC, const OpcodeShape &Shape,
                                std::optional<uint32_t> Literal, Inst &Result) {
  const MCInstrDesc &Desc = Mc.Instrs->get(MC.getOpcode());
  Result.Op = Shape.Op;
  Result.IsDpp = Shape.IsDpp;
  bool HasConstant = Literal && Result.Size == Desc.getSize();
  SmallVector<Operand, 2> Tied;
  for (auto [Index, Op, Info] : zip(seq(MC.size()), MC, Desc.operands())) {
    if (Index < Desc.getNumDefs()) {
      if (Op.isReg() && registerOperand(Op.getReg()).isReg())
        Result.Defs.push_back(registerOperand(Op.getReg()));
    } else if (Desc.getOperandConstraint(Index, MCOI::TIED_TO) >= 0) {
      if (Op.isReg() && Op.getReg())
        Tied.push_back(source(Op, Literal));
    } else if (Info.RegClass >= 0 || HasConstant) {
      Result.Srcs.push_back(source(Op, Literal));
    }
  }
  Result.Srcs.append(Tied);
  Result.Srcs.append(Shape.ImplicitSrcs);
  Result.Defs.append(Shape.ImplicitDefs);
}

bool Decoder::Impl::disassemble(ArrayRef<uint8_t> Bytes, MCInst &MC,
                                Inst &Result) {
  constexpr uint8_t VopdEncoding = 0b110010;
  if (Bytes.size() < 4)
    return false;
  if (WaveSize == 64 && Bytes[3] >> 2 == VopdEncoding) {
    if (!Wave32)
      Wave32 = std::make_unique<Impl>(Target, 32);
    return Wave32->disassemble(Bytes, MC, Result);
  }
  uint64_t Size = 0;
  MC.clear();
  if (Disassembler->getInstruction(MC, Size, Bytes, 0, Comments) !=
          MCDisassembler::Success ||
      !all_of(MC, [](const MCOperand &Op) { return Op.isValid(); }))
    return false;

  const OpcodeShape &Shape = shapeOf(MC.getOpcode());
  std::optional<uint32_t> Literal;
  const MCInstrDesc &Desc = Mc.Instrs->get(MC.getOpcode());
  if (Size > Desc.getSize() || hasConstantOperand(Bytes, Desc, Shape.IsDpp))
    Literal = support::endian::read32le(&Bytes[Size - 4]);
  Result = Inst();
  Result.Size = Size;
  if (!Shape.Op)
    return adaptPair(Bytes, MC, Shape, Literal, Result);
  if (Shape.HasImm16)
    Result.Imm = support::endian::read16le(Bytes.data());
  adaptSingle(MC, Shape, Literal, Result);
  return true;
}

bool Decoder::Impl::decode(ArrayRef<uint8_t> Bytes, MCInst &MC, Inst &Result) {
  constexpr unsigned MaxKnown = 1 << 15;
  StringRef Encoding = toStringRef(Bytes);
  // No instruction is the start of a longer one.
  for (unsigned Size : {4, 8, 12})
    if (auto It = Known.find(Encoding.take_front(Size)); It != Known.end()) {
      std::tie(MC, Result) = It->second;
      return true;
    }
  if (!disassemble(Bytes, MC, Result))
    return false;
  if (Known.size() < MaxKnown)
    Known.try_emplace(Encoding.take_front(Result.Size), MC, Result);
  return true;
}

Decoder::Decoder(std::unique_ptr<Impl> State) : State(std::move(State)) {}
Decoder::~Decoder() = default;

Expected<std::unique_ptr<Decoder>> Decoder::create(const Chip &Target,
                                                   unsigned WaveSize) {
  auto State = std::make_unique<Impl>(Target, WaveSize);
  if (!State->Disassembler || !State->Printer)
    return createStringError("this LLVM has no AMDGPU disassembler");
  return std::unique_ptr<Decoder>(new Decoder(std::move(State)));
}

bool Decoder::decode(ArrayRef<uint8_t> Bytes, MCInst &MC, Inst &Plain) {
  return State->decode(Bytes, MC, Plain);
}

std::optional<DecodedOperation>
Decoder::operation(const DecodedInst &I, unsigned Side,
                   ArrayRef<uint8_t> Bytes) const {
  DecodedOperation Result;
  Result.WaveSize = State->WaveSize;
  // Opcode::Name has LLVM's older names for some opcodes; this has the ISA's.
  Result.Mnemonic =
      StringRef(State->Printer->getMnemonic(I.MC).first).take_until(isSpace);
  for (StringRef Suffix : {"_dpp", "_e32", "_e64"})
    Result.Mnemonic.consume_back(Suffix);
  if (!readOperands(I, Side, Bytes, State->Mc, Result))
    return std::nullopt;
  return Result;
}

WrittenPart Decoder::partWritten(const MCInst &MC) const {
  if (!MC.size() || !MC.getOperand(0).isReg())
    return WrittenPart::Whole;
  return tandem::partWritten(State->Bindings, MC.getOpcode(),
                             MC.getOperand(0).getReg());
}

std::string Decoder::text(const MCInst &MC) const {
  bool IsPair = !State->shapeOf(MC.getOpcode()).Op;
  Impl &Owner = IsPair && State->Wave32 ? *State->Wave32 : *State;
  std::string Text;
  raw_string_ostream OS(Text);
  Owner.Printer->printInst(&MC, 0, "", *Owner.Mc.Subtarget, OS);
  return StringRef(Text).trim().str();
}

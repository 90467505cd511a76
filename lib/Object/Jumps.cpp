//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The destinations of branches and calls. Far ones go through an SGPR pair,
/// which compilers fill from s_getpc_b64 and may copy or spill before its use.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;

namespace {
/// The SGPRs whose values are known at one instruction.
class KnownScalars {
public:
  explicit KnownScalars(const CodeObject &Object) : Object(Object) {}

  std::optional<uint64_t> read(const Operand &Op) const;
  void step(const DecodedInst &I);

private:
  std::optional<uint64_t> evaluate(const DecodedInst &I);
  std::optional<uint64_t> add(const DecodedInst &I, uint64_t CarryIn);
  std::optional<uint64_t> load(const DecodedInst &I) const;

  const CodeObject &Object;
  std::array<std::optional<uint32_t>, sreg::Count> Values;
  /// Spills, by VGPR and lane.
  std::map<std::pair<uint32_t, uint32_t>, std::optional<uint64_t>> Lanes;
  bool Carry = false;
};
} // namespace

std::optional<uint64_t> KnownScalars::read(const Operand &Op) const {
  if (Op.isConstant())
    return Op.Value;
  if (!Op.isSgpr() || Op.Value + Op.Width > sreg::Count || !Values[Op.Value])
    return std::nullopt;
  if (Op.Width == 1)
    return *Values[Op.Value];
  if (!Values[Op.Value + 1])
    return std::nullopt;
  return Make_64(*Values[Op.Value + 1], *Values[Op.Value]);
}

std::optional<uint64_t> KnownScalars::add(const DecodedInst &I,
                                          uint64_t CarryIn) {
  std::optional<uint64_t> A = read(I.Srcs[0]), B = read(I.Srcs[1]);
  if (!A || !B)
    return std::nullopt;
  Carry = Hi_32(*A + *B + CarryIn);
  return *A + *B + CarryIn;
}

/// Reads an entry of the global offset table.
std::optional<uint64_t> KnownScalars::load(const DecodedInst &I) const {
  std::optional<uint64_t> Base = read(I.Srcs[0]);
  const MCOperand &Offset = I.MC.getOperand(2);
  if (!Base || !Offset.isImm())
    return std::nullopt;
  ArrayRef<uint8_t> Bytes = Object.bytesAt(*Base + Offset.getImm() - ImageBase);
  if (Bytes.size() < 8)
    return std::nullopt;
  return support::endian::read64le(Bytes.data());
}

std::optional<uint64_t> KnownScalars::evaluate(const DecodedInst &I) {
  const Opcode &Op = *I.Op;
  if (Op.is(OpId::GetPc))
    return ImageBase + I.Address + I.Size;
  if (Op.is(OpId::ScalarAdd, OpId::ScalarAddCarry))
    return add(I, Op.is(OpId::ScalarAddCarry) && Carry);
  if (Op.is(OpId::ScalarMov32) ||
      (Op.is(OpId::ScalarMov64) && I.Srcs[0].isSgpr()))
    return read(I.Srcs[0]);
  if (Op.is(OpId::ReadLane) && I.Srcs[1].isConstant())
    return Lanes[{I.Srcs[0].Value, I.Srcs[1].Value}];
  if (I.Op->Class == OpClass::ScalarLoad && I.Defs[0].Width == 2 &&
      !I.Srcs.empty() && I.Srcs[0].Width == 2)
    return load(I);
  return std::nullopt;
}

void KnownScalars::step(const DecodedInst &I) {
  if (I.Op->is(OpId::WriteLane) && I.Srcs[1].isConstant())
    Lanes[{I.Defs[0].Value, I.Srcs[1].Value}] = read(I.Srcs[0]);
  std::optional<uint64_t> Result;
  if (!I.Defs.empty() && I.Defs[0].isSgpr())
    Result = evaluate(I);
  for (const Operand &Def : I.Defs) {
    for (unsigned Part = 0; Def.isSgpr() && Part != Def.Width; ++Part)
      if (Def.Value + Part < sreg::Count)
        Values[Def.Value + Part] =
            Result ? std::optional(Part ? Hi_32(*Result) : Lo_32(*Result))
                   : std::nullopt;
    Result.reset();
  }
}

std::vector<Jump> tandem::findJumps(const CodeObject &Object,
                                    const DecodedFunction &F) {
  std::vector<Jump> Jumps;
  KnownScalars Scalars(Object);
  for (auto [Index, I] : enumerate(F.Insts)) {
    if (!I.IsValid)
      continue;
    bool IsCall = I.Op->Role == OpRole::Call;
    if (I.Op->is(OpId::SetPc, OpId::SwapPc)) {
      if (std::optional<uint64_t> To = Scalars.read(I.Srcs[0]))
        Jumps.push_back({uint32_t(Index), *To - ImageBase, IsCall});
    } else if (I.Op->Class == OpClass::Branch && I.Op->Role != OpRole::SetPc) {
      int64_t Words = int16_t(I.Imm);
      Jumps.push_back(
          {uint32_t(Index), I.Address + I.Size + 4 * Words, IsCall});
    }
    Scalars.step(I);
  }
  return Jumps;
}

std::vector<uint64_t> tandem::findFunctionStarts(const DecodedFunction &F,
                                                 ArrayRef<Jump> Jumps) {
  // s_branch reaches 128 KiB, and compilers leave a margin for their estimates.
  // A nearer jump through s_setpc_b64 is a tail call.
  constexpr uint64_t ShortestLongBranch = 64 * 1024;
  std::vector<std::pair<uint64_t, uint64_t>> Spans;
  for (const Jump &J : Jumps) {
    const DecodedInst &I = F.Insts[J.From];
    auto [Low, High] = std::minmax(I.Address, J.To);
    bool IsTailCall =
        I.Op->Role == OpRole::SetPc && High - Low < ShortestLongBranch;
    if (!J.IsCall && !IsTailCall && J.To - F.Address < F.Size)
      Spans.emplace_back(Low, High);
  }
  sort(Spans);
  std::vector<uint64_t> Starts;
  uint64_t Reached = 0;
  auto Next = Spans.begin();
  for (auto [Before, I] : zip(F.Insts, drop_begin(F.Insts, !F.Insts.empty()))) {
    for (; Next != Spans.end() && Next->first < I.Address; ++Next)
      Reached = std::max(Reached, Next->second);
    if (!Before.fallsThrough() && Reached < I.Address)
      Starts.push_back(I.Address);
  }
  return Starts;
}

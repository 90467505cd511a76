//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Instructions in the form that is executed.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EMULATOR_INSTRUCTION_H
#define TANDEM_EMULATOR_INSTRUCTION_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/Twine.h"
#include <bitset>

namespace tandem::emu {

struct Action;
struct Lanes;
class WaveState;

/// How an instruction reads an operand.
enum class ArgType : uint8_t { None, B16, F16, B32, F32, B64, I64, F64, Mask };

inline bool is16Bit(ArgType T) {
  return T == ArgType::B16 || T == ArgType::F16;
}
inline bool is64Bit(ArgType T) {
  return T >= ArgType::B64 && T <= ArgType::F64;
}
inline bool isFloat(ArgType T) {
  return T == ArgType::F16 || T == ArgType::F32 || T == ArgType::F64;
}

/// The flat addresses of LDS and scratch memory start here.
inline constexpr uint64_t SharedBase = uint64_t(1) << 48;
inline constexpr uint64_t PrivateBase = uint64_t(2) << 48;

/// An operand, and the type that its instruction reads it as.
struct Arg : DecodedOperand {
  ArgType As = ArgType::None;

  Arg(const DecodedOperand &Decoded = {}) : DecodedOperand(Decoded) {}
  /// Also gives a constant the bits that it has as an operand of type \p T.
  void setType(ArgType T);
};

/// The counters that s_waitcnt waits on. That of stores is left out, since
/// a store has no result to wait for.
enum Counter : uint8_t { VectorCounter = 1, LdsCounter = 2, ScalarCounter = 4 };

/// One row of the instruction table.
struct Definition {
  using Binder = bool (*)(Action &, const DecodedOperation &);
  using Handler = void (*)(WaveState &, const Action &);

  enum Flag : uint16_t {
    /// The destination is also the last source.
    Accumulates = 1 << 0,
    /// There is a lane mask result beside the value.
    WritesMask = 1 << 1,
    WritesExec = 1 << 2,
    /// `clamp` saturates the integer result.
    Saturates = 1 << 3,
    /// Flushes f32 denormals whatever the mode.
    Flushes = 1 << 4,
    KeepsDenormalInputs = 1 << 5,
    IgnoresRounding = 1 << 6,
    /// A minimum or maximum, for which IEEE mode matters.
    Selects = 1 << 7,
    /// A compare of 32-bit integers, which a CompareObserver sees.
    ComparesWords = 1 << 8,
    AccessesImage = 1 << 9,
    /// The last source is the 16-bit immediate.
    HasImmediate = 1 << 10,
    /// A dot product of bf16 values.
    ReadsBfloat = 1 << 11,
    /// The last coordinate of an image is a mip level.
    HasMipLevel = 1 << 12,
    /// DPP shuffles the second source, and not the first.
    ShufflesSecond = 1 << 13,
  };

  /// Sorts the decoded operands into the action. Fails on a form that is
  /// not supported.
  Binder Bind = nullptr;
  Handler Run = nullptr;
  /// What tells the rows of one family apart.
  uint32_t Param = 0;
  uint16_t Flags = 0;
  ArgType Result = ArgType::None;
  llvm::SmallVector<ArgType, 4> Sources;
  void (*Vector)(Lanes &) = nullptr;
  uint64_t (*Scalar)(const uint64_t *Sources, uint32_t &Scc) = nullptr;
  llvm::StringRef Name;

  Definition &with(unsigned More) {
    Flags |= More;
    return *this;
  }
};

/// An instruction, or one half of a pair, with its operands.
struct Action {
  const Definition *Def = nullptr;
  const Opcode *Op = nullptr;
  Arg Dst;
  /// A lane mask result.
  Arg MaskDst;
  /// For memory instructions, address operands come first.
  llvm::SmallVector<Arg, 3> Src;
  uint8_t NumAddressArgs = 0;
  /// The counters that cover Dst.
  uint8_t Counters = 0;
  bool Clamp = false;
  /// From f32 VGPRs to an f32, with no modifier.
  bool IsPlainFloat = false;
  /// The output modifier, as a power of two.
  int8_t Scale = 0;
  /// Offsets and other fields, by family.
  int32_t Imm[2] = {0, 0};
  std::unique_ptr<LaneShuffle> Dpp;
};

/// One bit for each half of a VGPR, then one for each scalar register.
using RegisterSet = std::bitset<2 * MaxVgprs + sreg::Scc>;

struct BoundInst : Action {
  Definition::Handler Run = nullptr;
  std::unique_ptr<Action> Y;
  /// Null after the last instruction of a function.
  const DecodedInst *Source = nullptr;
  const DecodedFunction *Function = nullptr;
  const BoundInst *Target = nullptr;
  uint64_t Address = 0;
  /// Its number among all instructions of the code object.
  uint32_t Index = 0;
  /// The highest VGPR named, plus one.
  uint16_t VgprEnd = 0;
  bool IsValu = false;
  /// Does nothing when EXEC is zero.
  bool IsPerLane = false;
  /// The registers that must have no load in flight.
  RegisterSet Uses;
  /// The registers that it loads.
  RegisterSet Loads;
};

/// Fills in what \p I does and its operands, from I.Source. What is not
/// supported gets no Def, and fails when it is run.
void bindInstruction(BoundInst &I, const CodeObject &Object);

/// The bound instructions of a code object. Each function is bound when it is
/// first reached.
class BoundCode {
public:
  explicit BoundCode(const CodeObject &Object);

  /// Ends with one extra instruction, which leaves the function.
  llvm::ArrayRef<BoundInst> code(const DecodedFunction &F);
  /// Null if no instruction starts at this address of the code object.
  const BoundInst *at(uint64_t Address);
  size_t size() const { return FirstIndex.back(); }
  /// "`s_endpgm` at 0x40", with the function unless it is \p Kernel.
  std::string describe(const BoundInst &I, const DecodedFunction &Kernel) const;

  const CodeObject &Object;

private:
  std::vector<std::vector<BoundInst>> Functions;
  std::vector<uint32_t> FirstIndex;
};

} // namespace tandem::emu

#endif // TANDEM_EMULATOR_INSTRUCTION_H

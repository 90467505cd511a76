//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Instructions in the form that is executed, and the table that defines them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EMULATOR_INSTRUCTION_H
#define TANDEM_LIB_EMULATOR_INSTRUCTION_H

#include "Syntax.h"
#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include <bitset>

namespace tandem::emu {

struct Action;
struct Lanes;
class Wave;

/// The counters that s_waitcnt waits on. Stores hold no register.
enum Counter : uint8_t { VectorCounter = 1, LdsCounter = 2, ScalarCounter = 4 };

/// One row of the instruction table.
struct Definition {
  using Binder = bool (*)(Action &, const Statement &);
  using Handler = void (*)(Wave &, const Action &);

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
    ComparesWords = 1 << 8,
  };

  /// Sorts the statement's operands into the action. Fails on a form that is
  /// not supported.
  Binder Bind = nullptr;
  Handler Run = nullptr;
  /// What tells the rows of one family apart.
  uint32_t Param = 0;
  uint16_t Flags = 0;
  Type Result = Type::None;
  llvm::SmallVector<Type, 4> Sources;
  void (*Vector)(Lanes &) = nullptr;
  uint64_t (*Scalar)(const uint64_t *Sources, uint32_t &Scc) = nullptr;
  llvm::StringRef Name;

  Definition &with(unsigned More) {
    Flags |= More;
    return *this;
  }
};

class InstructionTable {
public:
  static const InstructionTable &get();
  const Definition *find(llvm::StringRef Mnemonic) const;

  Definition &add(const llvm::Twine &Mnemonic, Definition Row);
  Definition &add(const llvm::Twine &Mnemonic, Definition::Binder Bind,
                  Definition::Handler Run, uint32_t Param = 0);
  /// Adds a copy of an earlier row.
  Definition &alias(const llvm::Twine &Mnemonic, const llvm::Twine &Original);

private:
  InstructionTable();
  llvm::StringMap<Definition> Rows;
};

void addScalarOps(InstructionTable &T);
void addControlOps(InstructionTable &T);
void addIntegerOps(InstructionTable &T);
void addFloatOps(InstructionTable &T);
/// These reuse the integer and float rows.
void addDerivedOps(InstructionTable &T);
void addCrossLaneOps(InstructionTable &T);
void addMemoryOps(InstructionTable &T);

/// Where each lane of a row of 16 reads its first source.
struct LaneShuffle {
  /// Negative for a lane outside the row.
  std::array<int8_t, 16> From;
  uint64_t Enabled = ~uint64_t(0);
  bool ZeroIfInvalid = false;
  bool ReadsInactive = false;
};

/// An instruction, or one half of a pair, with its operands.
struct Action {
  const Definition *Def = nullptr;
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
void addRegisters(RegisterSet &Set, const Arg &A);

struct Instruction : Action {
  Definition::Handler Run = nullptr;
  std::unique_ptr<Action> Y;
  /// Null after the last instruction of a function.
  const DecodedInst *Source = nullptr;
  const DecodedFunction *Function = nullptr;
  const Instruction *Target = nullptr;
  uint64_t Address = 0;
  /// Dense over the code object.
  uint32_t Index = 0;
  /// The highest VGPR named, plus one.
  uint16_t VgprEnd = 0;
  bool IsValu = false;
  /// Does nothing when EXEC is zero.
  bool IsPerLane = false;
  /// The registers that must have no load in flight.
  RegisterSet Uses;
  RegisterSet Loads;
};

/// Predecodes a code object, one function at a time as they are reached.
class Program {
public:
  explicit Program(const CodeObject &Object);

  /// Ends with one extra instruction, which leaves the function.
  llvm::ArrayRef<Instruction> code(const DecodedFunction &F);
  /// Null if no instruction starts at this address of the code object.
  const Instruction *at(uint64_t Address);
  size_t size() const { return FirstIndex.back(); }
  /// "`s_endpgm` at 0x40", with the function unless it is \p Kernel.
  std::string describe(const Instruction &I,
                       const DecodedFunction &Kernel) const;

  const CodeObject &Object;

private:
  std::vector<std::vector<Instruction>> Functions;
  std::vector<uint32_t> FirstIndex;
};

} // namespace tandem::emu

#endif // TANDEM_LIB_EMULATOR_INSTRUCTION_H

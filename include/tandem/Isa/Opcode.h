//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The opcode table, keyed by name without encoding suffixes.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_OPCODE_H
#define TANDEM_ISA_OPCODE_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace tandem {

/// Instructions of one class take the same time.
enum class OpClass : uint8_t {
  Unknown,
  Valu,
  Dot4, ///< dot4 and dot8
  Permlane,
  IntMul,  ///< 32-bit multiplies and 64-bit multiply-adds
  Shift64, ///< 64-bit shifts and integer compares, and swaps
  Trans,
  Fp64,
  Fp64Trans,
  Wmma,
  WmmaIu4,
  Salu,
  SaluFloat,
  Branch,
  Barrier,
  Wait, ///< s_waitcnt and its relatives
  Delay,
  Control, ///< s_nop, s_clause, s_sendmsg, s_endpgm and the like
  ScalarLoad,
  Lds,
  VectorMemory,
  Export,
};

/// What sets an instruction apart within its class.
enum class OpRole : uint8_t {
  None,
  /// VALU instructions that issue in one pass in wave64.
  OnePass,
  OnePassOnRdna35,
  OnePassMix, ///< Only with at most two distinct VGPR sources.
  Jump,
  ConditionalJump,
  ExecJump, ///< Tests EXEC, so it marks divergence.
  Call,
  SetPc, ///< A return, a tail call or a long jump.
  End,
  Nop,
  Sleep,
  WaitCounters,
  WaitLoads,
  WaitLdsAndScalar,
  WaitStores,
  WaitAlu,
  WaitIdle,
  Store,
  LanePermute, ///< Uses the LDS crossbar but no LDS memory.
};

/// An opcode, or a family of them, that has a row in Opcodes.def.
enum class OpId : uint8_t {
#define NAMED(Id, ...) Id,
#define PLAIN(Id, ...) Id,
#include "tandem/Isa/Opcodes.def"
  Other
};
inline constexpr unsigned NumOpIds = unsigned(OpId::Other);

struct OpcodeRow {
  llvm::StringLiteral Mnemonic, LlvmName;
  /// Zero unless the row is PLAIN.
  uint8_t NumSources = 0, NumModified = 0;
};
const OpcodeRow &rowOf(OpId Id);

/// How much of its destination VGPR an instruction replaces.
enum class WrittenPart : uint8_t { Whole, Low, High, OneLane };

struct Opcode {
  /// As in assembly, without encoding suffixes: "v_fmac_f32".
  llvm::StringRef Name;
  OpClass Class = OpClass::Unknown;
  OpRole Role = OpRole::None;
  /// The bytes that one lane of an LDS or vector memory instruction moves.
  uint8_t AccessBytes = 0;
  OpId Id = OpId::Other;
  /// A destination that names a half, as v0.h does, overrides this.
  WrittenPart Writes = WrittenPart::Whole;
  bool IsAtomic = false, IsCompareSwap = false, HasTwoAddresses = false;

  template <typename... Ids> bool is(Ids... AnyOf) const {
    return ((Id == AnyOf) || ...);
  }

  bool isValu() const {
    return Class >= OpClass::Valu && Class <= OpClass::WmmaIu4;
  }
  bool isWmma() const {
    return Class == OpClass::Wmma || Class == OpClass::WmmaIu4;
  }
};

/// The entry for an assembly mnemonic or one of LLVM's real or pseudo opcode
/// names: "V_FMAC_F32_e64_gfx11" gives "v_fmac_f32", and "DS_READ_B64_gfx9"
/// gives "ds_load_b64". LLVM's names for atomics and for some scalar
/// instructions keep an older spelling, with the right class. Entries live for
/// ever and compare by address. Thread-safe; callers cache the result.
const Opcode &lookupOpcode(llvm::StringRef Name);
const Opcode &opcodeOf(OpId Id);

} // namespace tandem

#endif // TANDEM_ISA_OPCODE_H

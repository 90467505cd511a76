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
#include <string>

namespace tandem {

/// Instructions of one class take the same time.
enum class OpClass : uint8_t {
  Unknown,
  Valu,
  Dot4, ///< dot4 and dot8
  Permlane,
  IntMul, ///< 32-bit multiplies and 64-bit multiply-adds
  Shift64,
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

struct Opcode {
  /// As in assembly, without encoding suffixes: "v_fmac_f32".
  llvm::StringRef Name;
  OpClass Class = OpClass::Unknown;

  bool isValu() const {
    return Class >= OpClass::Valu && Class <= OpClass::WmmaIu4;
  }
  bool isWmma() const {
    return Class == OpClass::Wmma || Class == OpClass::WmmaIu4;
  }
};

/// The key for an assembly mnemonic or one of LLVM's real or pseudo opcode
/// names: "V_FMAC_F32_e64_gfx11" gives "v_fmac_f32".
std::string opcodeKey(llvm::StringRef Name);

/// The entry for a mnemonic or LLVM opcode name. Entries live for ever and
/// compare by address. Thread-safe; callers cache the result.
const Opcode &lookupOpcode(llvm::StringRef Name);

} // namespace tandem

#endif // TANDEM_ISA_OPCODE_H

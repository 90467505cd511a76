//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Machine code as instructions, and the one adapter from MCInst to Inst.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_DECODER_H
#define TANDEM_OBJECT_DECODER_H

#include "tandem/Isa/Chip.h"
#include "tandem/Isa/Inst.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <optional>
#include <string>

namespace tandem {

/// Decodes for one chip and wave size. 16-bit operands decode as register
/// halves (v0.l, v0.h). One decoder serves one thread.
class Decoder {
public:
  static llvm::Expected<std::unique_ptr<Decoder>> create(const Chip &Target,
                                                         unsigned WaveSize);
  ~Decoder();

  /// Decodes the instruction at the start of \p Bytes. Fails on bytes that
  /// are no instruction. Pairs decode in wave64 too, although they do not run.
  bool decode(llvm::ArrayRef<uint8_t> Bytes, llvm::MCInst &MC, Inst &Plain);

  /// How much of its destination VGPR an instruction replaces.
  enum class Part { Whole, Low, High, OneLane };
  Part partWritten(const llvm::MCInst &MC) const;

  /// As LLVM's disassembler prints it.
  std::string text(const llvm::MCInst &MC) const;

private:
  struct Impl;
  explicit Decoder(std::unique_ptr<Impl> State);
  std::unique_ptr<Impl> State;
};

} // namespace tandem

#endif // TANDEM_OBJECT_DECODER_H

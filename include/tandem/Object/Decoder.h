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
#include "tandem/Object/Operands.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <optional>
#include <string>

namespace tandem {

struct DecodedInst;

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

  /// The operands and modifiers of \p I, whose encoding starts \p Bytes; \p
  /// Side 1 is the Y half of a pair. Nothing for what compute kernels do not
  /// use: exports, interpolation, typed buffers, GDS, texture fail flags, and
  /// registers that an Operand cannot stand for.
  std::optional<DecodedOperation>
  operation(const DecodedInst &I, unsigned Side,
            llvm::ArrayRef<uint8_t> Bytes) const;

  WrittenPart partWritten(const llvm::MCInst &MC) const;

  /// As LLVM's disassembler prints it.
  std::string text(const llvm::MCInst &MC) const;

private:
  struct Impl;
  explicit Decoder(std::unique_ptr<Impl> State);
  std::unique_ptr<Impl> State;
};

} // namespace tandem

#endif // TANDEM_OBJECT_DECODER_H

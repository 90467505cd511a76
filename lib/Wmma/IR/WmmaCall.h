//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A call of one of gfx11's WMMA intrinsics: D = A x B + C, on 16x16 matrices.
///
/// The wave is split into rows of 16 lanes. In each of them, lane i holds row
/// i of A and column i of B. With R lane rows, register e of lane j in lane
/// row r holds C[e * R + r][j]. (AMD Matrix Instruction Calculator)
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_WMMACALL_H
#define TANDEM_LIB_WMMA_IR_WMMACALL_H

#include "llvm/IR/Instructions.h"
#include <optional>

namespace tandem {

inline constexpr unsigned WmmaSide = 16;

enum class WmmaInput : uint8_t { F16, Bf16, Int8, Int4 };

/// Every WMMA or SWMMAC intrinsic, of any generation.
bool isMatrixIntrinsic(const llvm::Function &F);

class WmmaCall {
public:
  /// Fails for other intrinsics, and for operand types that are not gfx11's.
  static std::optional<WmmaCall> match(llvm::Value *V);

  llvm::CallInst &call() const { return *Call; }
  /// As in assembly: "v_wmma_f32_16x16x16_f16".
  llvm::StringRef mnemonic() const;

  WmmaInput input() const;
  bool isInteger() const { return input() >= WmmaInput::Int8; }
  /// C and D take one half of each register.
  bool isNarrow() const;
  /// The other halves of D are those of C.
  bool isTied() const;

  llvm::Use &a() const { return Call->getArgOperandUse(isInteger() ? 1 : 0); }
  llvm::Use &b() const { return Call->getArgOperandUse(isInteger() ? 3 : 1); }
  llvm::Use &c() const { return Call->getArgOperandUse(isInteger() ? 4 : 2); }
  bool isSignedA() const { return isInteger() && flag(0); }
  bool isSignedB() const { return isInteger() && flag(2); }
  bool clamps() const { return isInteger() && flag(5); }
  /// 0 for the low halves, 1 for the high ones.
  unsigned half() const { return isNarrow() && flag(3); }

  /// The VGPRs of A, and of B.
  unsigned inputRegisters() const;
  /// The VGPRs of C, and of D.
  unsigned accumulatorRegisters() const;
  unsigned waveSize() const {
    return WmmaSide * WmmaSide / accumulatorRegisters();
  }

  /// Changes a narrow WMMA in place.
  void setForm(bool Tied, unsigned Half);

  struct Variant;

private:
  WmmaCall(llvm::CallInst &Call, const Variant &Kind)
      : Call(&Call), Kind(&Kind) {}
  bool flag(unsigned Index) const;

  llvm::CallInst *Call;
  const Variant *Kind;
};

/// Whether \p U is the C of a WMMA.
inline bool isAccumulatorOperand(const llvm::Use &U) {
  std::optional<WmmaCall> W = WmmaCall::match(U.getUser());
  return W && &W->c() == &U;
}

/// 0 unless \p Ty is a vector.
inline unsigned numElements(const llvm::Type *Ty) {
  const auto *Vector = llvm::dyn_cast<llvm::FixedVectorType>(Ty);
  return Vector ? Vector->getNumElements() : 0;
}

/// In the order of the function's instructions.
llvm::SmallVector<WmmaCall> wmmaCallsIn(llvm::Function &F);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_WMMACALL_H

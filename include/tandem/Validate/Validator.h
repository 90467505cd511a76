//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Proof that two versions of a machine function compute the same.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_VALIDATE_VALIDATOR_H
#define TANDEM_VALIDATE_VALIDATOR_H

#include "llvm/Support/Error.h"
#include <memory>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

/// Why a function was not accepted.
class ValidationError : public llvm::ErrorInfo<ValidationError> {
public:
  enum Kind {
    ControlFlow,  ///< The blocks or edges differ.
    EffectOrder,  ///< A side effect is missing, new or out of place.
    Dataflow,     ///< A side effect may see another value.
    Malformed,    ///< An instruction breaks a constraint of its encoding.
    IllegalPair,  ///< A VOPD pair cannot be encoded.
    HazardousPair ///< A VOPD pair can read a register too early.
  };
  static char ID;

  ValidationError(Kind Cause, const llvm::Twine &Message)
      : Cause(Cause), Message(Message.str()) {}

  Kind kind() const { return Cause; }
  void log(llvm::raw_ostream &OS) const override { OS << Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  Kind Cause;
  std::string Message;
};

/// Records a function after register allocation, to check a later version of it
/// with the same blocks and edges.
class Validator {
public:
  explicit Validator(const llvm::MachineFunction &Before);
  ~Validator();

  /// Fails with a ValidationError unless \p After is proved to compute what the
  /// recorded version does.
  llvm::Error check(const llvm::MachineFunction &After) const;

private:
  struct Recording;
  std::unique_ptr<Recording> Recorded;
};

} // namespace tandem

#endif // TANDEM_VALIDATE_VALIDATOR_H

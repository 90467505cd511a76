//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The model's parameters, as constants and as a table to print.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_PARAMETERS_H
#define TANDEM_MODEL_PARAMETERS_H

#include "llvm/ADT/StringRef.h"

namespace tandem {

namespace param {
#define TANDEM_PARAMETER(Name, Value, Evidence, Source, Meaning)               \
  inline constexpr auto Name = Value;
#include "tandem/Model/Parameters.def"
} // namespace param

struct Parameter {
  llvm::StringLiteral Name;
  double Value;
  /// "Documented", "Measured" or "Inferred".
  llvm::StringLiteral Evidence;
  llvm::StringLiteral Source;
  llvm::StringLiteral Meaning;
};

inline constexpr Parameter AllParameters[] = {
#define TANDEM_PARAMETER(Name, Value, Evidence, Source, Meaning)               \
  {#Name, Value, #Evidence, Source, Meaning},
#include "tandem/Model/Parameters.def"
};

} // namespace tandem

#endif // TANDEM_MODEL_PARAMETERS_H

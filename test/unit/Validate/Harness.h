//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs the validator on two bodies written in a short form of MIR.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TEST_VALIDATE_HARNESS_H
#define TANDEM_TEST_VALIDATE_HARNESS_H

#include <string>

namespace tandem::test {

struct Setup {
  bool Wave64 = false;
  /// Whether the old version's live-in lists are to be believed.
  bool TracksLiveness = false;
  /// More lines for the functions' YAML.
  std::string Yaml;
  /// The parser refuses malformed code, so an operand of the new version's
  /// first instruction can be replaced afterwards, by a register's name or a
  /// number.
  unsigned Operand = 0;
  std::string Replacement;
};

/// Returns "ok", or the name of the kind of error.
///
/// A body is MIR with `;` for a new line and `v1`, `v[2:3]`, `v4.h`, `s5` and
/// `vcc` for registers. It starts in bb.0 and implicit operands are filled in.
/// `use A B` stores each register, and `out` ends the program.
std::string verdict(const std::string &Before, const std::string &After,
                    const Setup &With = {});

} // namespace tandem::test

#endif // TANDEM_TEST_VALIDATE_HARNESS_H

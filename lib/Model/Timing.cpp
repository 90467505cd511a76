//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Issue interval and latency by class.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Timing.h"

using namespace tandem;

Timing tandem::timingOf(const Inst &I, const Chip &, unsigned) {
  switch (I.Op->Class) {
  case OpClass::Trans:
    return {4, 10};
  case OpClass::IntMul:
    return {4, 8};
  case OpClass::Fp64:
  case OpClass::Fp64Trans:
  case OpClass::Wmma:
    return {32, 38};
  case OpClass::ScalarLoad:
  case OpClass::Lds:
    return {1, 31};
  case OpClass::VectorMemory:
    return {1, 320};
  default:
    return {1, I.Op->isValu() ? 5U : 2U};
  }
}

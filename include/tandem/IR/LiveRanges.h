//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Where each VGPR is live, in the present order of a program.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_LIVERANGES_H
#define TANDEM_IR_LIVERANGES_H

#include "tandem/IR/Program.h"

namespace tandem {

/// Points are numbered through the whole program. Each block has one at its
/// entry and one after each step. The halves of a pair count as two steps.
class LiveRanges {
public:
  struct Segment {
    uint32_t Begin, End;
  };

  /// \p HoldUnreadLoads keeps all of a load's result live until some is read.
  LiveRanges(const Program &P, bool HoldUnreadLoads);

  uint32_t numPoints() const { return NumPoints; }
  /// In ascending order.
  llvm::ArrayRef<Segment> operator[](VgprId S) const {
    return {Segments.data() + FirstSegment[S],
            Segments.data() + FirstSegment[S + 1]};
  }

  /// The point after each call, with the registers that it destroys.
  std::vector<std::pair<uint32_t, const VgprSet *>> Calls;

private:
  uint32_t NumPoints = 0;
  std::vector<Segment> Segments;
  std::vector<uint32_t> FirstSegment;
};

} // namespace tandem

#endif // TANDEM_IR_LIVERANGES_H

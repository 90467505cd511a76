//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads comments such as `; implicit-def: $vgpr3_vgpr4`. Those on SGPRs, on
/// halves and on whole-wave registers are left out.
//===----------------------------------------------------------------------===//

#include "UndefinedValues.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

static SmallVector<unsigned> markedVgprs(StringRef Comment) {
  SmallVector<unsigned> Vgprs;
  if (!Comment.consume_front("implicit-def: $"))
    return {};
  for (StringRef Name : split(Comment, '_'))
    if (!Name.consume_front("vgpr") ||
        Name.getAsInteger(10, Vgprs.emplace_back()))
      return {};
  return Vgprs;
}

UndefinedValues::UndefinedValues(StringRef Assembly) {
  uint32_t Line = 0;
  size_t FirstOpen = 0;
  for (StringRef Text : split(Assembly, '\n')) {
    ++Line;
    auto [Code, Comment] = Text.split(';');
    if (Code = Code.trim(); Code.empty()) {
      for (unsigned Vgpr : markedVgprs(Comment.trim()))
        Defs.push_back({Line, false, Vgpr});
    } else if (Code.ends_with(":") || !Code.starts_with(".")) {
      for (; FirstOpen < Defs.size(); ++FirstOpen)
        Defs[FirstOpen].PrecedesLabel = Code.ends_with(":");
    }
  }
}

void UndefinedValues::overwrite(WaveState &W) const {
  const DecodedInst *Next = W.Next->Source;
  if (!Next || Next == W.Next->Function->Insts.data() || !Next[-1].AsmLine)
    return;
  bool FallsThrough = W.Current + 1 == W.Next;
  auto M = partition_point(Defs, [=](const ImplicitDef &Each) {
    return Each.Line < Next[-1].AsmLine;
  });
  for (; M != Defs.end() && M->Line < Next->AsmLine; ++M)
    if (M->Vgpr < W.NumVgprs && (FallsThrough || !M->PrecedesLabel))
      forEachLane(W.exec(), [&](unsigned Lane) {
        W.vgpr(M->Vgpr)[Lane] = W.Launch.Uninitialized;
      });
}

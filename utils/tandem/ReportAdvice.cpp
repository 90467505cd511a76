//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A kernel's advice as text and as JSON.
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;

void tandem::printAdvice(raw_ostream &OS, const CostedKernel &K) {
  if (!K.Advised.empty())
    OS << "  advice, with the cycles per work-item at stake:\n";
  for (const Advice &Piece : K.Advised) {
    const DecodedInst &I = K.Function.Insts[Piece.Index];
    std::string Place =
        I.SourceLine ? printable(sourceLocation(K.Object, I))
                     : (K.Object.IsAssembly ? "line " : "") + position(I);
    OS << formatv("    {0} ({1:P0})  {2} at {3}\n      {4}\n",
                  figure(Piece.PerWorkItem), Piece.Share, Piece.Kind, Place,
                  Piece.Text);
  }
}

json::Array tandem::adviceToJson(const CostedKernel &K) {
  json::Array Pieces;
  for (const Advice &Piece : K.Advised) {
    const DecodedInst &I = K.Function.Insts[Piece.Index];
    json::Object Result{{"kind", Piece.Kind},
                        {"text", Piece.Text},
                        {"cycles_per_work_item", Piece.PerWorkItem},
                        {"share", Piece.Share},
                        {"instruction", Piece.Index},
                        {"address", I.Address}};
    if (I.AsmLine)
      Result["line"] = I.AsmLine;
    if (I.SourceLine)
      Result["source"] = jsonText(sourceLocation(K.Object, I));
    Pieces.push_back(std::move(Result));
  }
  return Pieces;
}

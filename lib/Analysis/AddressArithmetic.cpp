//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Walks backwards, and notes for each VGPR whether its value ends up in an
/// address, in anything else, or in both.
//===----------------------------------------------------------------------===//

#include "AddressArithmetic.h"
#include "tandem/Isa/VgprSet.h"
#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace tandem;

/// Each sweep carries the uses around one more level of loops.
static constexpr unsigned Sweeps = 4;

namespace {
struct Uses {
  VgprSet InAddress, Elsewhere;
};

/// What the result of one operation is used for.
struct Purpose {
  bool InAddress = false, Elsewhere = false;
  bool isAddressOnly() const { return InAddress && !Elsewhere; }
};
} // namespace

static VgprSet vgprsIn(ArrayRef<Operand> Operands) {
  VgprSet Found;
  for (const Operand &O : Operands)
    for (unsigned Reg = O.Value; O.isVgpr() && Reg != O.Value + O.Width; ++Reg)
      if (Reg < MaxVgprs)
        Found.set(Reg);
  return Found;
}

/// Null for an instruction with no address in VGPRs.
static const Operand *addressOperand(const Operation &Op) {
  const Opcode &Code = *Op.Op;
  if ((Code.Class != OpClass::Lds && Code.Class != OpClass::VectorMemory) ||
      Code.Role == OpRole::LanePermute)
    return nullptr;
  SmallVector<const Operand *, 4> Vgprs;
  for (const Operand &Source : Op.Srcs)
    if (Source.isVgpr())
      Vgprs.push_back(&Source);
  bool HasData = Code.Role == OpRole::Store || Code.Name.contains("_atomic_");
  if (Vgprs.size() <= HasData)
    return nullptr;
  // Buffer and image instructions name their data first.
  return Vgprs[HasData && (Code.Name.starts_with("buffer_") ||
                           Code.Name.starts_with("image_"))];
}

/// Ends the life of the results of \p Op.
static Purpose takeResults(const Operation &Op, Uses &Later) {
  VgprSet Written = vgprsIn(Op.Defs);
  Purpose Result{(Later.InAddress & Written).count() != 0,
                 (Later.Elsewhere & Written).count() != 0};
  Later = {Later.InAddress & ~Written, Later.Elsewhere & ~Written};
  // The sources of a load or a compare do not become part of an address.
  return Op.Op->isValu() && Written.count() ? Result : Purpose{false, true};
}

static void addSources(const Operation &Op, Purpose For, Uses &Later) {
  const Operand *Address = addressOperand(Op);
  for (const Operand &Source : Op.Srcs) {
    if (&Source == Address || For.InAddress)
      Later.InAddress |= vgprsIn(Source);
    if (&Source != Address && For.Elsewhere)
      Later.Elsewhere |= vgprsIn(Source);
  }
}

std::vector<double> tandem::findAddressArithmetic(const DecodedFunction &F) {
  std::vector<double> Parts(F.Insts.size());
  DenseMap<uint32_t, Uses> AtTargets;
  for (const DecodedInst &I : F.Insts)
    if (I.Target != DecodedInst::NoIndex)
      AtTargets.try_emplace(I.Target);

  for (unsigned Sweep = 0; Sweep != Sweeps; ++Sweep) {
    Uses Later;
    for (uint32_t Index = F.Insts.size(); Index-- != 0;) {
      const DecodedInst &I = F.Insts[Index];
      if (!I.fallsThrough())
        Later = {};
      if (I.Target != DecodedInst::NoIndex) {
        Later.InAddress |= AtTargets[I.Target].InAddress;
        Later.Elsewhere |= AtTargets[I.Target].Elsewhere;
      }
      // Both halves of a pair read before either writes.
      Purpose X = takeResults(I, Later);
      Purpose Y = I.isPair() ? takeResults(I.Y, Later) : X;
      addSources(I, X, Later);
      if (I.isPair())
        addSources(I.Y, Y, Later);
      Parts[Index] = (X.isAddressOnly() + Y.isAddressOnly()) / 2.0;
      if (auto Target = AtTargets.find(Index); Target != AtTargets.end())
        Target->second = Later;
    }
  }
  return Parts;
}

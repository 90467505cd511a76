//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LDS serves 8 lanes of a 128-bit load in a pass, and 16 of a 64-bit one. The
/// two halves of a load can take more passes than the whole: twice as many if
/// those 16 lanes read neighbouring elements. So the addresses of the first
/// wave are worked out from the IR, and the loads of a block may be split only
/// if that costs no pass, or if LDS has the time to spare.
//===----------------------------------------------------------------------===//

#include "SplitLoads.h"
#include "LaneAddresses.h"
#include "Pairs.h"
#include "tandem/Model/Memory.h"
#include "tandem/Model/Parameters.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "tandem-split-loads"

using namespace llvm;
using namespace tandem;

static constexpr unsigned PartBytes = 8;
/// The share of a block's VALU time that LDS may take. The rest is for the
/// stores that fill LDS, which are mostly in other blocks.
static constexpr double SpareLdsShare = 0.75;

/// The offsets of the two halves from the address, if \p MI can be split.
static std::optional<std::array<int64_t, 2>>
offsetsOfParts(const MachineInstr &MI) {
  StringRef Name =
      MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
  auto Field = [&](unsigned Index) {
    return MI.getOperand(2 + Index).getImm();
  };
  std::array<int64_t, 2> Offsets;
  if (Name == "DS_READ_B128_gfx9")
    Offsets = {Field(0), Field(0) + PartBytes};
  else if (Name == "DS_READ2_B64_gfx9")
    Offsets = {Field(0) * PartBytes, Field(1) * PartBytes};
  else if (Name == "DS_READ2ST64_B64_gfx9")
    Offsets = {Field(0) * PartBytes * 64, Field(1) * PartBytes * 64};
  else
    return std::nullopt;
  bool ReadsGds = MI.getOperand(MI.getNumExplicitOperands() - 1).getImm();
  if (ReadsGds || !all_of(Offsets, isUInt<16>))
    return std::nullopt;
  return Offsets;
}

static bool canSplit(const Node &N, const MachineInstr &MI) {
  return N.IsMovableLoad && !N.IsPinned && offsetsOfParts(MI) &&
         N.Srcs[0].isVgpr() &&
         all_of(MI.memoperands(), [](const MachineMemOperand *Access) {
           return Access->getAlign() >= PartBytes;
         });
}

static bool isMultiplyAdd(const Node &N) {
  return N.Op->is(OpId::Fmac, OpId::Fma, OpId::PackedDot2F16,
                  OpId::PackedDot2Bf16) ||
         isDot2(N.Op->Id);
}

/// Whether the loads of \p B that can be split may be.
static bool splittingPays(const LiftedFunction &F, const Block &B,
                          LaneAddresses &Lanes) {
  const MachineFunction &MF = *F.Blocks[0]->getParent();
  bool IsCuMode = MF.getSubtarget().checkFeatures("+cumode");
  const Opcode &Part = lookupOpcode("ds_load_b64");
  Cycles Valu = 0, Whole = 0, Split = 0;
  for (Step At : B.Steps) {
    const Node &N = F.P.Nodes[At.Id];
    if (N.Op->isValu())
      Valu += isMultiplyAdd(N) ? 0.5 : 1;
    if (N.Op->Class != OpClass::Lds)
      continue;
    const MachineInstr &MI = *F.Instrs[N.Origin];
    std::optional<LaneAddresses::Addresses> Each;
    if (!MI.memoperands_empty())
      Each = Lanes.of(*MI.memoperands().front());
    auto TimeOf = [&](const Opcode &Op) {
      Inst I;
      I.Op = &Op;
      AccessShape Shape;
      Shape.Passes = Each ? passesOf(Op, *Each, ~0U) : 0;
      return timingOf(I, *F.P.Target, 32, Shape, IsCuMode).Interval;
    };
    bool Splits = canSplit(N, MI);
    // A load from two addresses is two 64-bit loads to LDS already.
    if (Splits && !Each && !N.Op->HasTwoAddresses)
      return false;
    Valu += param::ValuCyclesPerDword * N.Op->AccessBytes / 4;
    Whole += TimeOf(*N.Op);
    Split += Splits ? 2 * TimeOf(Part) : TimeOf(*N.Op);
  }
  LLVM_DEBUG(if (Whole) dbgs() << formatv(
                 "{0}: {1:F0} cycles of VALU, and {2:F0} of LDS, or {3:F0} "
                 "with split loads\n",
                 F.P.Name, Valu, Whole, Split));
  return Split <= std::max(Whole, SpareLdsShare * Valu);
}

void tandem::findSplittableLoads(LiftedFunction &F) {
  if (F.P.WaveSize != 32)
    return;
  LaneAddresses Lanes(F.Blocks[0]->getParent()->getFunction());
  auto CanSplit = [&](Step At) {
    const Node &N = F.P.Nodes[At.Id];
    return N.Op->Class == OpClass::Lds && canSplit(N, *F.Instrs[N.Origin]);
  };
  for (const Block &B : F.P.Blocks)
    if (any_of(B.Steps,
               [&](Step At) { return isMultiplyAdd(F.P.Nodes[At.Id]); }) &&
        any_of(B.Steps, CanSplit) && splittingPays(F, B, Lanes))
      for (Step At : B.Steps)
        F.P.Nodes[At.Id].IsSplittable = CanSplit(At);
}

static unsigned findOpcode(const TargetInstrInfo &TII, StringRef Name) {
  for (unsigned Number = 0; Number != TII.getNumOpcodes(); ++Number)
    if (TII.getName(Number) == Name)
      return Number;
  llvm_unreachable("the validator has found this opcode");
}

MachineInstr *tandem::buildPartOfLoad(MachineInstr &Whole, const Node &Part) {
  MachineFunction &MF = *Whole.getMF();
  const TargetBindings &Bindings = bindingsOf(MF);
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  static const unsigned Load64 = findOpcode(TII, "DS_READ_B64_gfx9");
  return BuildMI(MF, Whole.getDebugLoc(), TII.get(Load64),
                 Bindings.registerFor(Part.Defs[0]))
      .addReg(Bindings.registerFor(Part.Srcs[0]))
      .addImm((*offsetsOfParts(Whole))[*Part.PartOfLoad])
      .addImm(/*gds*/ 0)
      .cloneMemRefs(Whole);
}

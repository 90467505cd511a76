//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which VGPRs the optimiser may use. A kernel has all that cost no launch of
/// it a resident wave. A callee has only the registers that it already writes,
/// so its callers see no new clobber and its count cannot rise.
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "Pairs.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/MachineTarget.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "tandem-register-limits"

using namespace llvm;
using namespace tandem;

/// The registers whose inactive lanes are read or written. Liveness along the
/// control flow graph says nothing about those lanes.
static VgprSet findWholeWaveRegisters(const Program &P) {
  VgprSet Found;
  auto Add = [&](VgprId S) { Found.set(S); };
  for (const Block &B : P.Blocks) {
    bool InWholeWave = false;
    for (Step S : B.Steps) {
      const Node &N = P.Nodes[S.Id];
      if (N.IsBarrier && N.writesExec())
        InWholeWave = classifyExecWrite(N) == ExecWrite::WholeWave;
      if (InWholeWave || N.Op->is(OpId::WriteLane))
        forEachVgpr(N.Defs, Add);
      if (InWholeWave || N.Op->is(OpId::ReadLane))
        forEachVgpr(N.Srcs, Add);
    }
  }
  return Found;
}

static bool hasPlainConvention(const MachineFunction &MF) {
  using namespace CallingConv;
  return is_contained<ID>({C, Fast, Cold}, MF.getFunction().getCallingConv());
}

/// Without the launch's part. LLVM may add LDS of its own later, so this can
/// only be too little, which errs towards more waves and fewer registers.
static ResourceUse resourcesOf(const MachineFunction &MF, unsigned Vgprs) {
  ResourceUse Use{waveSizeOf(MF), Vgprs};
  StringRef Lds =
      MF.getFunction().getFnAttribute("amdgpu-lds-size").getValueAsString();
  if (Lds.split(',').first.getAsInteger(0, Use.LdsBytes))
    Use.LdsBytes = 0;
  Use.IsWgpMode = !MF.getSubtarget().checkFeatures("+cumode");
  return Use;
}

/// The most VGPRs with which every workgroup size keeps its occupancy. Dynamic
/// LDS only lowers occupancy, so a launch without it needs the most room.
static unsigned maxVgprsForAnyLaunch(const Chip &C, ResourceUse Use,
                                     const WorkgroupSizes &Sizes) {
  if (C.IsGeneric) {
    Chip Small = C, Large = C;
    Small.IsGeneric = Large.IsGeneric = Small.HasLargeRegisterFile = false;
    Large.HasLargeRegisterFile = true;
    return std::min(maxVgprsForAnyLaunch(Small, Use, Sizes),
                    maxVgprsForAnyLaunch(Large, Use, Sizes));
  }
  unsigned Waves = 1;
  for (Use.WorkgroupSize = alignTo(Sizes.Min, Use.WaveSize);
       Use.WorkgroupSize < Sizes.Max + Use.WaveSize;
       Use.WorkgroupSize += Use.WaveSize)
    Waves = std::max(Waves, occupancyOf(C, Use).Waves);
  unsigned Limit = maxVgprsAtSameOccupancy(C, Use.WaveSize, Use.Vgprs);
  while (Limit < MaxVgprs && wavesForVgprs(C, Use.WaveSize, Limit + 1) >= Waves)
    Limit = maxVgprsAtSameOccupancy(C, Use.WaveSize, Limit + 1);
  return Limit;
}

/// Sets the waves that \p P is scheduled for, and returns its VGPR limit.
static unsigned setOccupancy(Program &P, const MachineFunction &MF,
                             unsigned Vgprs) {
  const Function &F = MF.getFunction();
  // The workgroups of a callee or a graphics shader are not known here.
  if (F.getCallingConv() != CallingConv::AMDGPU_KERNEL) {
    P.Waves = wavesForVgprs(*P.Target, P.WaveSize, Vgprs);
    return maxVgprsAtSameOccupancy(*P.Target, P.WaveSize, Vgprs);
  }
  WorkgroupSizes Sizes = workgroupSizesOf(F);
  ResourceUse Own = resourcesOf(MF, Vgprs), Launched = Own;
  Launched.WorkgroupSize = Sizes.Expected;
  Launched.LdsBytes += optionsOrOff(F).DynamicLdsBytes;
  P.Waves = occupancyOf(*P.Target, Launched).Waves;
  return maxVgprsForAnyLaunch(*P.Target, Own, Sizes);
}

void tandem::setRegisterLimits(LiftedFunction &F, const MachineFunction &MF) {
  Program &P = F.P;
  const TargetBindings &Bindings = bindingsOf(MF);
  VgprSet Written;
  unsigned Count = 1;
  for (const Node &N : P.Nodes) {
    if (!N.IsMarker && !N.Clobbers)
      forEachVgpr(N.Defs, [&](VgprId S) { Written.set(S); });
    if (!N.IsMarker)
      for (const Operand &O : concat<const Operand>(N.Defs, N.Srcs))
        if (O.isVgpr())
          Count = std::max(Count, O.Value + O.Width);
  }
  unsigned Limit = setOccupancy(P, MF, Count);
  LLVM_DEBUG(dbgs() << MF.getName() << ": " << P.Waves << " waves, room for "
                    << Limit << " VGPRs\n");

  if (isEntryFunction(MF)) {
    P.Usable = VgprSet::below(Limit);
    for (const auto &LiveIn : MF.front().liveins())
      forEachVgpr(Bindings[LiveIn.PhysReg].Whole,
                  [&](VgprId S) { P.Inputs.set(S); });
  } else {
    P.Inputs = P.Preserved = VgprSet::below(MaxVgprs);
    if (hasPlainConvention(MF)) {
      P.Usable = Written;
      P.Preserved =
          preservedBy(MF.getSubtarget().getRegisterInfo()->getCallPreservedMask(
                          MF, MF.getFunction().getCallingConv()),
                      Bindings);
    }
  }

  P.Usable = P.Usable & ~findWholeWaveRegisters(P);
  VgprSet(P.Usable).forEach([&](VgprId S) {
    if (MF.getRegInfo().isReserved(Bindings.registerFor(Operand::vgpr(S))))
      P.Usable.reset(S);
  });
}

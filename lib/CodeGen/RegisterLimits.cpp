//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which VGPRs the optimiser may use. A kernel has the rest of its occupancy
/// step. A callee has only the registers that it already writes, so its
/// callers see no new clobber and its count cannot rise.
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "Pairs.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/Function.h"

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
  P.Waves = wavesForVgprs(*P.Target, P.WaveSize, Count);

  if (isEntryFunction(MF)) {
    P.Usable =
        VgprSet::below(maxVgprsAtSameOccupancy(*P.Target, P.WaveSize, Count));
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

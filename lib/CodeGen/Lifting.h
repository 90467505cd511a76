//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Takes a machine function to the IR and back.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_LIFTING_H
#define TANDEM_LIB_CODEGEN_LIFTING_H

#include "NodeReader.h"
#include "tandem/IR/Liveness.h"
#include "tandem/Opt/Pipeline.h"
#include <map>

namespace llvm {
class MachineBasicBlock;
class MachineLoopInfo;
} // namespace llvm

namespace tandem {

struct LiftedFunction {
  Program P;
  /// By Node::Origin.
  std::vector<llvm::MachineInstr *> Instrs;
  /// By index in Program::Blocks.
  std::vector<llvm::MachineBasicBlock *> Blocks;
  /// What Node::Clobbers points to.
  std::map<const uint32_t *, VgprSet> ClobbersByMask;
};

/// Takes the function's pairs and memory bundles apart, so lower() must follow.
/// Its pairs must be legal.
LiftedFunction lift(llvm::MachineFunction &MF, const Chip &Target,
                    const llvm::MachineLoopInfo &Loops, NodeReader &Reader);

/// Rewrites the machine function as the program now stands.
void lower(LiftedFunction &F, const PipelineResult &Result);

/// Sets which registers the optimiser may move values from and to, and which
/// the function shares with its callers.
void setRegisterLimits(LiftedFunction &F, const llvm::MachineFunction &MF);

/// Sets Node::IsMovableLoad and Node::StaysBehind.
void findMovableLoads(LiftedFunction &F);

/// Pins the live VGPRs at each EXEC restore whose lanes arrive along no edge.
void pinAtExecRestores(Program &P);

/// Where a node writes half a VGPR and the other half is dead, makes it a write
/// of the whole.
void untieHalfWrites(LiftedFunction &F);

/// Debug information, which has no node so that it cannot change the code.
bool isAnnotation(const llvm::MachineInstr &MI);

/// The VGPRs that survive a call with this register mask.
VgprSet preservedBy(const uint32_t *Mask, const TargetBindings &Bindings);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_LIFTING_H

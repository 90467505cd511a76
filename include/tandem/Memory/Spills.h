//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Cures the spills of fully unrolled loops.
///
/// These passes run after instruction selection, where a move cannot change
/// which operations fuse. They take the unrolled code as it is, so it does not
/// matter whose optimiser wrote it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MEMORY_SPILLS_H
#define TANDEM_MEMORY_SPILLS_H

namespace llvm {
class Function;
class MachineDominatorTree;
class MachineFunction;
class MachineLoopInfo;
class MachineOptimizationRemarkEmitter;
class TargetMachine;
} // namespace llvm

namespace tandem {

struct Step;

inline constexpr char HoldLoadsName[] = "tandem-hold-loads";
inline constexpr char UnsinkName[] = "tandem-unsink";
inline constexpr char ReloadName[] = "tandem-reload";

/// A machine function in SSA form, with its analyses.
struct SsaFunction {
  llvm::MachineFunction &MF;
  const llvm::MachineDominatorTree &Dominators;
  const llvm::MachineLoopInfo &Loops;
  llvm::MachineOptimizationRemarkEmitter &Remarks;
};

/// A guess from the values that are live in the IR.
bool isLikelyToSpill(llvm::Function &F, const llvm::TargetMachine &TM);

/// The one step on IR: it keeps LLVM from sinking some loads.
void holdLoads(Step &S);
/// Removes what holdLoads() has added. \returns whether the function changed.
bool releaseHeldLoads(llvm::MachineFunction &MF);

/// Moves arithmetic up to the blocks that compute its operands, where that
/// frees many VGPRs. \returns whether the function changed.
bool unsinkArithmetic(const SsaFunction &F);

/// Reads LDS again where a value from it would otherwise spill.
/// \returns whether the function changed.
bool reloadFromLds(const SsaFunction &F);

} // namespace tandem

#endif // TANDEM_MEMORY_SPILLS_H

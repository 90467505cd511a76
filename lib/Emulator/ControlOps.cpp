//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Branches, calls, waits, barriers and the MODE register.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "InstructionTable.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

static bool bindImmediate(Action &A, const DecodedOperation &S) {
  A.Imm[0] = S.Immediate;
  return true;
}

static bool bindResult(Action &A, const DecodedOperation &S) {
  A.Dst = S.Args.front();
  return bindImmediate(A, S);
}

static bool bindSource(Action &A, const DecodedOperation &S) {
  A.Src.emplace_back(S.Args.back()).setType(ArgType::B32);
  return bindImmediate(A, S);
}

static bool bindResultAndSource(Action &A, const DecodedOperation &S) {
  return bindResult(A, S) && bindSource(A, S);
}

static U64 nextAddress(const WaveState &W) {
  return W.Current->Address + W.Current->Source->Size;
}

static void branch(WaveState &W, const Action &A) {
  if (W.Current->Target)
    W.Next = W.Current->Target;
  else
    W.jump(nextAddress(W) + 4 * I16(A.Imm[0]));
}

/// Param is the register, and bit 8 of it says to branch if that is not zero.
static constexpr U32 IfSet = 1 << 8;

static bool bindCondition(Action &A, const DecodedOperation &S) {
  unsigned Reg = A.Def->Param & ~IfSet;
  A.Src = {Reg == sreg::Scc ? Arg::sgpr(Reg, 1) : S.laneMask(Reg)};
  A.Src[0].As = ArgType::Mask;
  return bindImmediate(A, S);
}

static void branchIf(WaveState &W, const Action &A) {
  if ((W.scalar(A.Src[0]) != 0) == bool(A.Def->Param & IfSet))
    branch(W, A);
}

static void getPc(WaveState &W, const Action &A) {
  W.setScalar(A.Dst, ImageBase + nextAddress(W));
}

static void swapPc(WaveState &W, const Action &A) {
  U64 Target = W.scalar(A.Src[0]);
  getPc(W, A);
  W.jump(Target - ImageBase);
}

static void call(WaveState &W, const Action &A) {
  getPc(W, A);
  branch(W, A);
}

static void addBranches(InstructionTable &T) {
  T.add("s_branch", bindImmediate, branch);
  T.add("s_cbranch_scc0", bindCondition, branchIf, sreg::Scc);
  T.add("s_cbranch_scc1", bindCondition, branchIf, sreg::Scc | IfSet);
  T.add("s_cbranch_vccz", bindCondition, branchIf, sreg::VccLo);
  T.add("s_cbranch_vccnz", bindCondition, branchIf, sreg::VccLo | IfSet);
  T.add("s_cbranch_execz", bindCondition, branchIf, sreg::ExecLo);
  T.add("s_cbranch_execnz", bindCondition, branchIf, sreg::ExecLo | IfSet);
  T.add("s_getpc_b64", bindResult, getPc);
  T.add("s_setpc_b64", bindSource, swapPc);
  T.add("s_swappc_b64", bindResultAndSource, swapPc);
  T.add("s_call_b64", bindResult, call);
  T.add("s_endpgm", bindImmediate,
        [](WaveState &W, const Action &) { W.State = WaveState::Ended; });
  T.add("s_trap", bindImmediate, [](WaveState &W, const Action &) {
    W.fail(Fault::Trap, "the kernel trapped");
  });
}

/// The waits for one counter take a register too, which compilers leave null.
static bool bindSingleWait(Action &A, const DecodedOperation &S) {
  return bindImmediate(A, S) && !S.Args.front().isReg();
}

static void arriveAtBarrier(WaveState &W, const Action &) {
  W.State = WaveState::AtBarrier;
  Dispatch &Launch = W.Launch;
  if (const BoundInst *Write = W.Loads.pendingLdsWrite();
      Write && !Launch.UnfencedBarrier)
    Launch.UnfencedBarrier = W.makeFault(
        Fault::MissingWait, "no wait for " +
                                Launch.Code.describe(*Write, Launch.Kernel) +
                                " before a barrier");
}

static void addWaits(InstructionTable &T) {
  T.add("s_waitcnt", bindImmediate, [](WaveState &W, const Action &A) {
    W.Loads.wait(A.Imm[0] >> 10, A.Imm[0] >> 4 & 63);
  });
  T.add("s_waitcnt_vmcnt", bindSingleWait,
        [](WaveState &W, const Action &A) { W.Loads.wait(A.Imm[0] & 63, 63); });
  T.add("s_waitcnt_lgkmcnt", bindSingleWait,
        [](WaveState &W, const Action &A) { W.Loads.wait(63, A.Imm[0] & 63); });
  T.add("s_wait_idle", bindImmediate,
        [](WaveState &W, const Action &) { W.Loads.wait(0, 0); });
  T.add("s_barrier", bindImmediate, arriveAtBarrier);
}

namespace {
/// The hwreg() operand.
struct RegisterField {
  unsigned Id, Offset, Width;

  explicit RegisterField(U32 Imm)
      : Id(Imm & 63), Offset(Imm >> 6 & 31), Width((Imm >> 11 & 31) + 1) {}
};
} // namespace

static bool bindModeField(Action &A, const DecodedOperation &S) {
  constexpr unsigned ModeRegister = 1;
  return (A.Def->Param ? bindSource(A, S) : bindResult(A, S)) &&
         RegisterField(A.Imm[0]).Id == ModeRegister;
}

static void setModeField(WaveState &W, unsigned Offset, unsigned Width,
                         U32 Value) {
  U32 Mask = maskTrailingOnes<U32>(Width) << Offset;
  W.Mode = (W.Mode & ~Mask) | (Value << Offset & Mask);
}

static void getMode(WaveState &W, const Action &A) {
  RegisterField Field(A.Imm[0]);
  W.setScalar(A.Dst, extractField(W.Mode, Field.Offset, Field.Width));
}

static void setMode(WaveState &W, const Action &A) {
  RegisterField Field(A.Imm[0]);
  setModeField(W, Field.Offset, Field.Width, W.scalar(A.Src[0]));
}

static void addModeOps(InstructionTable &T) {
  T.add("s_getreg_b32", bindModeField, getMode, 0);
  T.add("s_setreg_b32", bindModeField, setMode, 1);
  T.add("s_setreg_imm32_b32", bindModeField, setMode, 1);
  T.add("s_round_mode", bindImmediate,
        [](WaveState &W, const Action &A) { setModeField(W, 0, 4, A.Imm[0]); });
  T.add("s_denorm_mode", bindImmediate,
        [](WaveState &W, const Action &A) { setModeField(W, 4, 4, A.Imm[0]); });
}

static bool bindMessage(Action &, const DecodedOperation &S) {
  constexpr unsigned DeallocateVgprs = 3;
  return S.Immediate == DeallocateVgprs;
}

void emu::addControlOps(InstructionTable &T) {
  addBranches(T);
  addWaits(T);
  addModeOps(T);
  // These affect time or caches, and no value.
  auto Ignore = [](WaveState &, const Action &) {};
  for (StringRef Name : {"s_nop",
                         "v_nop",
                         "s_delay_alu",
                         "s_clause",
                         "s_sleep",
                         "s_wakeup",
                         "s_setprio",
                         "s_waitcnt_depctr",
                         "s_waitcnt_vscnt",
                         "s_waitcnt_expcnt",
                         "s_set_inst_prefetch_distance",
                         "s_version",
                         "s_icache_inv",
                         "s_dcache_inv",
                         "s_gl1_inv",
                         "buffer_gl0_inv",
                         "buffer_gl1_inv",
                         "s_incperflevel",
                         "s_decperflevel",
                         "v_pipeflush"})
    T.add(Name, bindImmediate, Ignore);
  T.add("s_sendmsg", bindMessage, Ignore);
}

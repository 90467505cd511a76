//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Branches, calls, waits, barriers and the MODE register.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "Wave.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

static bool bindImmediate(Action &A, const Statement &S) {
  A.Imm[0] = S.Word & 0xffff;
  return true;
}

static bool bindResult(Action &A, const Statement &S) {
  A.Dst = S.Args.front();
  return bindImmediate(A, S);
}

static bool bindSource(Action &A, const Statement &S) {
  A.Src.emplace_back(S.Args.back()).setType(Type::B32);
  return bindImmediate(A, S);
}

static bool bindResultAndSource(Action &A, const Statement &S) {
  return bindResult(A, S) && bindSource(A, S);
}

static U64 nextAddress(const Wave &W) {
  return W.Current->Address + W.Current->Source->Size;
}

static void branch(Wave &W, const Action &A) {
  if (W.Current->Target)
    W.Next = W.Current->Target;
  else
    W.jump(nextAddress(W) + 4 * I16(A.Imm[0]));
}

/// Param is the register, and bit 8 of it says to branch if that is not zero.
static constexpr U32 IfSet = 1 << 8;

static bool bindCondition(Action &A, const Statement &S) {
  unsigned Reg = A.Def->Param & ~IfSet;
  A.Src = {Reg == sreg::Scc ? Arg::sgpr(Reg, 1) : S.laneMask(Reg)};
  A.Src[0].As = Type::Mask;
  return bindImmediate(A, S);
}

static void branchIf(Wave &W, const Action &A) {
  if ((W.scalar(A.Src[0]) != 0) == bool(A.Def->Param & IfSet))
    branch(W, A);
}

static void getPc(Wave &W, const Action &A) {
  W.setScalar(A.Dst, ImageBase + nextAddress(W));
}

static void swapPc(Wave &W, const Action &A) {
  U64 Target = W.scalar(A.Src[0]);
  getPc(W, A);
  W.jump(Target - ImageBase);
}

static void call(Wave &W, const Action &A) {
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
        [](Wave &W, const Action &) { W.State = Wave::Ended; });
  T.add("s_trap", bindImmediate, [](Wave &W, const Action &) {
    W.fail(Fault::Trap, "the kernel trapped");
  });
}

/// The waits for one counter take a register too, which compilers leave null.
static bool bindSingleWait(Action &A, const Statement &S) {
  return bindImmediate(A, S) && !S.Args.front().isReg();
}

static void arriveAtBarrier(Wave &W, const Action &) {
  W.State = Wave::AtBarrier;
  Dispatch &Launch = W.Launch;
  if (const Instruction *Write = W.Loads.pendingLdsWrite();
      Write && !Launch.UnfencedBarrier)
    Launch.UnfencedBarrier = W.makeFault(
        Fault::MissingWait, "no wait for " +
                                Launch.Code.describe(*Write, Launch.Kernel) +
                                " before a barrier");
}

static void addWaits(InstructionTable &T) {
  T.add("s_waitcnt", bindImmediate, [](Wave &W, const Action &A) {
    W.Loads.wait(A.Imm[0] >> 10, A.Imm[0] >> 4 & 63);
  });
  T.add("s_waitcnt_vmcnt", bindSingleWait,
        [](Wave &W, const Action &A) { W.Loads.wait(A.Imm[0] & 63, 63); });
  T.add("s_waitcnt_lgkmcnt", bindSingleWait,
        [](Wave &W, const Action &A) { W.Loads.wait(63, A.Imm[0] & 63); });
  T.add("s_wait_idle", bindImmediate,
        [](Wave &W, const Action &) { W.Loads.wait(0, 0); });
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

static bool bindModeField(Action &A, const Statement &S) {
  constexpr unsigned ModeRegister = 1;
  return (A.Def->Param ? bindSource(A, S) : bindResult(A, S)) &&
         RegisterField(A.Imm[0]).Id == ModeRegister;
}

static void setModeField(Wave &W, unsigned Offset, unsigned Width, U32 Value) {
  U32 Mask = maskTrailingOnes<U32>(Width) << Offset;
  W.Mode = (W.Mode & ~Mask) | (Value << Offset & Mask);
}

static void getMode(Wave &W, const Action &A) {
  RegisterField Field(A.Imm[0]);
  W.setScalar(A.Dst, extractField(W.Mode, Field.Offset, Field.Width));
}

static void setMode(Wave &W, const Action &A) {
  RegisterField Field(A.Imm[0]);
  setModeField(W, Field.Offset, Field.Width, W.scalar(A.Src[0]));
}

static void addModeOps(InstructionTable &T) {
  T.add("s_getreg_b32", bindModeField, getMode, 0);
  T.add("s_setreg_b32", bindModeField, setMode, 1);
  T.add("s_setreg_imm32_b32", bindModeField, setMode, 1);
  T.add("s_round_mode", bindImmediate,
        [](Wave &W, const Action &A) { setModeField(W, 0, 4, A.Imm[0]); });
  T.add("s_denorm_mode", bindImmediate,
        [](Wave &W, const Action &A) { setModeField(W, 4, 4, A.Imm[0]); });
}

static bool bindMessage(Action &, const Statement &S) {
  constexpr unsigned DeallocateVgprs = 3;
  return (S.Word & 0xffff) == DeallocateVgprs;
}

void emu::addControlOps(InstructionTable &T) {
  addBranches(T);
  addWaits(T);
  addModeOps(T);
  // These affect time or caches, and no value.
  auto Ignore = [](Wave &, const Action &) {};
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

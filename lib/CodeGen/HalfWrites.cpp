//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A write of half a VGPR keeps the other half, so its node also reads the
/// whole register. Mostly that half is dead. The load here would then be tied
/// to the value that v1 held before, and could neither move up nor change its
/// register:
///
///   v2 = v_add_f32 v1, v0
///   v1.l = global_load_d16_b16 ...
///   v3 = v_cvt_f32_f16 v1.l
//===----------------------------------------------------------------------===//

#include "Lifting.h"
#include "Pairs.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace tandem;

namespace {

/// Indexed by whether it is the high half.
using LiveHalves = std::array<VgprSet, 2>;

/// Bits of a source's modifier operand (LLVM's SISrcMods).
enum : int64_t { OpSel = 4, OpSelHi = 8 };

} // namespace

/// The part of its register that \p Source reads. Packed and mixed-precision
/// instructions name a whole one, and pick halves with their modifiers.
static RegisterInfo::PartTy partRead(const MachineOperand &Source,
                                     const Node &N,
                                     const TargetBindings &Bindings) {
  const MachineInstr &MI = *Source.getParent();
  bool IsMixed = N.Op->Name.starts_with("v_fma_mix");
  bool IsPacked = is_contained({"v_pk_add_f16", "v_pk_mul_f16", "v_pk_fma_f16"},
                               N.Op->Name);
  unsigned Index = Source.getOperandNo();
  if ((!IsMixed && !IsPacked) || N.IsDpp || !is_contained({2U, 4U, 6U}, Index))
    return Bindings[Source.getReg()].Part;
  int64_t Modifiers = MI.getOperand(Index - 1).getImm();
  bool First = Modifiers & OpSel, Second = Modifiers & OpSelHi;
  if (IsMixed ? !Second : First != Second)
    return RegisterInfo::Full;
  return First ? RegisterInfo::High16 : RegisterInfo::Low16;
}

/// The half that is all that \p N writes, if it can be renamed.
static std::optional<bool> halfWritten(const Node &N, const MachineInstr &MI,
                                       const TargetBindings &Bindings) {
  if (N.IsPinned || N.Defs.size() != 1 || !N.Defs[0].isVgpr() ||
      MI.getNumExplicitDefs() != 1 || MI.getOperand(0).isTied())
    return std::nullopt;
  RegisterInfo::PartTy Part = Bindings[MI.getOperand(0).getReg()].Part;
  if (Part == RegisterInfo::Full)
    return std::nullopt;
  return Part == RegisterInfo::High16;
}

static void stepBackward(const Node &N, const MachineInstr &MI,
                         const TargetBindings &Bindings, LiveHalves &Live) {
  std::optional<bool> Half = halfWritten(N, MI, Bindings);
  if (N.IsPinned || N.IsPlain || (N.TiedDefs && !Half)) {
    for (VgprSet &Each : Live)
      stepBackward(N, Each);
    return;
  }
  for (bool IsHigh : {false, true})
    if (Half != !IsHigh)
      forEachVgpr(N.Defs, [&](VgprId S) { Live[IsHigh].reset(S); });
  for (const MachineOperand &MO : MI.all_uses()) {
    Operand O = operandOf(MO, Bindings);
    if (!O.isVgpr() || MO.isUndef())
      continue;
    RegisterInfo::PartTy Part = partRead(MO, N, Bindings);
    forEachVgpr(O, [&](VgprId S) {
      if (Part != RegisterInfo::High16)
        Live[0].set(S);
      if (Part != RegisterInfo::Low16)
        Live[1].set(S);
    });
  }
}

void tandem::untieHalfWrites(LiftedFunction &F) {
  Program &P = F.P;
  const TargetBindings &Bindings = bindingsOf(*F.Blocks[0]->getParent());
  auto HalfOf = [&](const Node &N) {
    return halfWritten(N, *F.Instrs[N.Origin], Bindings);
  };
  if (none_of(P.Nodes, HalfOf))
    return;

  // The last round changes no set, so its verdicts stand.
  std::vector<LiveHalves> LiveIn(P.Blocks.size());
  SmallVector<NodeId> Untied;
  for (bool Changed = true; std::exchange(Changed, false);) {
    Untied.clear();
    for (auto [B, AtEntry] : zip_equal(reverse(P.Blocks), reverse(LiveIn))) {
      LiveHalves Live;
      for (bool IsHigh : {false, true}) {
        Live[IsHigh] = B.Returns ? P.Preserved : VgprSet();
        for (uint32_t Succ : B.Succs)
          Live[IsHigh] |= LiveIn[Succ][IsHigh];
      }
      for (Step At : reverse(B.Steps)) {
        const Node &N = P.Nodes[At.Id];
        if (std::optional<bool> Half = HalfOf(N);
            Half && P.Usable.test(N.Defs[0].Value) &&
            !Live[!*Half].test(N.Defs[0].Value))
          Untied.push_back(At.Id);
        ::stepBackward(N, *F.Instrs[N.Origin], Bindings, Live);
      }
      Changed |= !(std::exchange(AtEntry, Live) == Live);
    }
  }
  for (NodeId Id : Untied) {
    Node &N = P.Nodes[Id];
    assert(N.Srcs.back() == N.Defs[0] && "the old value is the last source");
    N.Srcs.pop_back();
    N.TiedDefs = 0;
  }
}

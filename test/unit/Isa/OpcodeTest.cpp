//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The opcode table against LLVM's own list of gfx11 instructions.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Opcode.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace tandem;

namespace {
struct LlvmOpcode {
  std::string Name, Mnemonic;
  /// In LLVM's scheduling model; 0 if that depends on the operands.
  int Latency;
};
} // namespace

/// Every real gfx11 opcode but the pairs, which decode as two plain ones.
static std::vector<LlvmOpcode> gfx11Opcodes() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  Triple Hsa("amdgcn-amd-amdhsa");
  std::string Error;
  const Target &T = *TargetRegistry::lookupTarget(Hsa, Error);
  std::unique_ptr<MCInstrInfo> Instrs(T.createMCInstrInfo());
  std::unique_ptr<MCRegisterInfo> Regs(T.createMCRegInfo(Hsa));
  std::unique_ptr<MCAsmInfo> Asm(T.createMCAsmInfo(*Regs, Hsa, {}));
  std::unique_ptr<MCSubtargetInfo> Subtarget(
      T.createMCSubtargetInfo(Hsa, "gfx1151", ""));
  std::unique_ptr<MCInstPrinter> Printer(
      T.createMCInstPrinter(Hsa, 0, *Asm, *Instrs, *Regs));

  std::vector<LlvmOpcode> Result;
  const MCSchedModel &Model = Subtarget->getSchedModel();
  for (unsigned Number = 0; Number != Instrs->getNumOpcodes(); ++Number) {
    StringRef Name = Instrs->getName(Number);
    const MCInstrDesc &Desc = Instrs->get(Number);
    if (!Name.contains("_gfx11") || Name.contains("_gfx12") ||
        Name.starts_with("V_DUAL_") || Desc.isPseudo())
      continue;
    MCInst MC;
    MC.setOpcode(Number);
    const MCSchedClassDesc &Class =
        *Model.getSchedClassDesc(Desc.getSchedClass());
    bool IsKnown = Class.isValid() && !Class.isVariant();
    Result.push_back(
        {Name.str(),
         StringRef(Printer->getMnemonic(MC).first).split(' ').first.str(),
         IsKnown ? Model.computeInstrLatency(*Subtarget, Class) : 0});
  }
  return Result;
}

TEST(Opcode, EveryGfx11OpcodeHasAClass) {
  std::vector<LlvmOpcode> All = gfx11Opcodes();
  ASSERT_GT(All.size(), 8000u);
  for (const LlvmOpcode &Op : All) {
    const Opcode &ByName = lookupOpcode(Op.Name);
    const Opcode &ByMnemonic = lookupOpcode(Op.Mnemonic);
    EXPECT_NE(ByName.Class, OpClass::Unknown) << Op.Name;
    EXPECT_EQ(ByName.Class, ByMnemonic.Class) << Op.Name;
    EXPECT_EQ(ByName.Role, ByMnemonic.Role) << Op.Name;
    EXPECT_EQ(ByName.AccessBytes, ByMnemonic.AccessBytes) << Op.Name;
    if (ByName.isValu()) {
      EXPECT_EQ(ByName.Name.str(), ByMnemonic.Name.str());
    }
  }
}

TEST(Opcode, NoSlowInstructionIsTakenForAFastOne) {
  unsigned Slow = 0;
  for (const LlvmOpcode &Op : gfx11Opcodes()) {
    const Opcode &Ours = lookupOpcode(Op.Name);
    if (!Ours.isValu() || Op.Latency <= 5)
      continue;
    ++Slow;
    EXPECT_NE(Ours.Class, OpClass::Valu) << Op.Name << ' ' << Op.Latency;
  }
  EXPECT_GT(Slow, 200u);
}

TEST(Opcode, PseudoNamesFindTheRealEntry) {
  for (auto [Pseudo, Real] :
       {std::pair("V_ADD_U32_e64", "v_add_nc_u32"),
        {"V_MUL_LEGACY_F32_e32", "v_mul_dx9_zero_f32"},
        {"V_DOT2C_F32_F16_e32", "v_dot2acc_f32_f16"},
        {"V_FMA_F16_gfx9_fake16_e64", "v_fma_f16"},
        {"V_MAD_U64_U32_gfx11_e64", "v_mad_u64_u32"},
        {"V_CMPX_LT_F32_nosdst_e32", "v_cmpx_lt_f32"},
        {"V_WMMA_F32_16X16X16_F16_twoaddr_w32", "v_wmma_f32_16x16x16_f16"},
        {"GLOBAL_LOAD_DWORDX4_SADDR", "global_load_b128"},
        {"DS_READ_B128_gfx9", "ds_load_b128"},
        {"DS_WRITE2ST64_B32_gfx9", "ds_store_2addr_stride64_b32"},
        {"S_LOAD_DWORDX2_SGPR_IMM", "s_load_b64"},
        {"S_MOV_B32_term", "s_mov_b32"}})
    EXPECT_EQ(&lookupOpcode(Pseudo), &lookupOpcode(Real)) << Pseudo;
  EXPECT_EQ(lookupOpcode("IMPLICIT_DEF").Class, OpClass::Unknown);
}

TEST(Opcode, AccessSizes) {
  for (auto [Name, Bytes] : {std::pair("ds_load_2addr_b64", 16),
                             {"ds_store_b96", 12},
                             {"global_load_d16_hi_u8", 1},
                             {"global_atomic_add_u64", 8},
                             {"buffer_load_d16_format_xyzw", 8},
                             {"buffer_gl0_inv", 0}})
    EXPECT_EQ(lookupOpcode(Name).AccessBytes, Bytes) << Name;
}

// Otherwise the earlier row would take some of the later one's opcodes.
TEST(Opcode, NoTwoRowsOverlap) {
  for (unsigned A = 0; A != NumOpIds; ++A)
    for (unsigned B = 0; B != NumOpIds; ++B) {
      StringRef Own = rowOf(OpId(A)).Mnemonic, Other = rowOf(OpId(B)).Mnemonic;
      bool Covers =
          Own.consume_back("*") ? Other.starts_with(Own) : Other == Own;
      EXPECT_EQ(Covers, A == B) << Own.str() << " and " << Other.str();
    }
}

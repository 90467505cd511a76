//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The binding of Tandem's tables to LLVM's numbers.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/TargetBindings.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace tandem;

namespace {

struct Bindings : testing::Test {
  Bindings() {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    std::string Ignored;
    Triple TT("amdgcn-amd-amdhsa");
    const Target *T = TargetRegistry::lookupTarget(TT, Ignored);
    Instrs.reset(T->createMCInstrInfo());
    Registers.reset(T->createMCRegInfo(TT));
  }

  std::unique_ptr<MCInstrInfo> Instrs;
  std::unique_ptr<MCRegisterInfo> Registers;
};

TEST_F(Bindings, FindOpcodesAndRegisters) {
  TargetBindings Bound(*Instrs, *Registers);
  EXPECT_EQ(Instrs->getName(Bound.llvmOpcode(OpId::AddU32)), "V_ADD_U32_e32");
  EXPECT_EQ(Instrs->getName(Bound.pairOpcode(OpId::Fmac, OpId::Mul)),
            "V_DUAL_FMAC_F32_e32_X_MUL_F32_e32_gfx11");
  EXPECT_STREQ(Registers->getName(Bound.registerFor(Operand::vgpr(4, 2))),
               "VGPR4_VGPR5");
}

TEST_F(Bindings, StopAtARenamedOpcode) {
  std::string Names;
  std::vector<unsigned> Offsets;
  for (unsigned Number = 0; Number != Instrs->getNumOpcodes(); ++Number) {
    StringRef Name = Instrs->getName(Number);
    Offsets.push_back(Names.size());
    Names += (Name == "S_WQM_B32" ? "S_QUAD_B32" : Name.str()) + '\0';
  }
  // LLVM stores its descriptions in reverse order.
  MCInstrInfo Renamed;
  Renamed.InitMCInstrInfo(&Instrs->get(Offsets.size() - 1), Offsets.data(),
                          Names.data(), nullptr, nullptr, Offsets.size());
  EXPECT_DEATH(TargetBindings(Renamed, *Registers), "has no opcode S_WQM_B32");
}

} // namespace

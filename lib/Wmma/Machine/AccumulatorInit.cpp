//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes the constant that an accumulator starts from straight into its tuple.
/// LLVM builds one tile of zeros and copies it to each accumulator, and the
/// tile then takes registers of its own.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "tandem/Wmma/MachinePasses.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

/// Those of a wave64 accumulator.
static constexpr unsigned MinTileRegisters = 4;

namespace {
struct WmmaStarts : WmmaPass<WmmaStarts, /*NeedsSsa=*/true> {
  static constexpr StringLiteral Name = "tandem-wmma-starts";
  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

static MachineInstr *definitionOf(const MachineOperand &Operand) {
  if (!Operand.isReg() || !Operand.getReg().isVirtual() || Operand.isUndef() ||
      Operand.getSubReg())
    return nullptr;
  return Operand.getParent()->getMF()->getRegInfo().getVRegDef(
      Operand.getReg());
}

static auto partsOf(MachineInstr &Tile) {
  return make_filter_range(Tile.uses(), std::mem_fn(&MachineOperand::isReg));
}

static bool isConstantTile(MachineInstr *Tile) {
  return Tile && Tile->isRegSequence() &&
         range_size(partsOf(*Tile)) >= MinTileRegisters &&
         all_of(partsOf(*Tile), [](const MachineOperand &Part) {
           const MachineInstr *Move = definitionOf(Part);
           return Move && opcodeNameOf(*Move) == "V_MOV_B32_e32" &&
                  Move->getOperand(1).isImm();
         });
}

/// Gives \p Use a copy of its definition, in front of \p Point.
static MachineInstr &redefine(MachineOperand &Use, MachineBasicBlock &Block,
                              MachineBasicBlock::iterator Point) {
  MachineFunction &MF = *Block.getParent();
  MachineInstr *Copy = MF.CloneMachineInstr(definitionOf(Use));
  Register Own = MF.getRegInfo().cloneVirtualRegister(Use.getReg());
  Copy->getOperand(0).setReg(Own);
  Copy->clearKillInfo();
  Block.insert(Point, Copy);
  Use.setReg(Own);
  return *Copy;
}

static bool startInPlace(MachineOperand &Start, MachineBasicBlock &Block,
                         MachineBasicBlock::iterator Point) {
  if (!isConstantTile(definitionOf(Start)))
    return false;
  MachineInstr &Tile = redefine(Start, Block, Point);
  for (MachineOperand &Part : partsOf(Tile))
    redefine(Part, Block, Tile);
  return true;
}

bool WmmaStarts::runOnMachineFunction(MachineFunction &MF) {
  if (!mayImproveWmmas(MF) || skipFunction(MF.getFunction()))
    return false;
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block) {
      if (isWmmaInstr(MI))
        Changed |= startInPlace(MI.getOperand(WmmaC), Block, MI);
      for (unsigned I = 1; MI.isPHI() && I < MI.getNumOperands(); I += 2) {
        MachineBasicBlock &From = *MI.getOperand(I + 1).getMBB();
        Changed |=
            startInPlace(MI.getOperand(I), From, From.getFirstTerminator());
      }
    }
  return Changed;
}

const void *tandem::registerWmmaAccumulatorInitPass() {
  return WmmaStarts::add();
}

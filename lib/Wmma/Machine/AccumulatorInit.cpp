//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes the constant that an accumulator starts from straight into its tuple.
/// LLVM builds one tile of zeros and copies it to each accumulator, and the
/// tile then takes registers of its own.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#define DEBUG_TYPE "tandem-wmma-starts"

using namespace llvm;
using namespace tandem;

STATISTIC(NumInitialized, "Constant accumulators written in place");

/// The smallest accumulator, that of wave64, has this many VGPRs.
static constexpr unsigned MinTileRegisters = 4;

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
           return Move && hasForm(*Move, OpId::Mov, OpSuffix::E32) &&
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
  assert(isConstantTile(&Tile) && "the copy lost a part");
  ++NumInitialized;
  LLVM_DEBUG(dbgs() << "written in place: " << Tile);
  return true;
}

bool tandem::initAccumulatorsInPlace(MachineFunction &MF, SkipQuery IsSkipped) {
  if (!mayImproveWmmas(MF) || IsSkipped())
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

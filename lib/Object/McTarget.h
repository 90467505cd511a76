//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The parts of LLVM's MC layer that the decoder and the assembler both need.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_MCTARGET_H
#define TANDEM_LIB_OBJECT_MCTARGET_H

#include "tandem/Isa/Chip.h"
#include "tandem/Isa/TargetBindings.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

namespace tandem {

inline constexpr llvm::StringLiteral HsaTriple = "amdgcn-amd-amdhsa";

struct McTarget {
  McTarget(llvm::StringRef TripleName, const Chip &C, llvm::StringRef Features,
           const llvm::SourceMgr *Sources = nullptr)
      : Triple(TripleName), Target(amdgcn()),
        Registers(Target.createMCRegInfo(Triple)),
        AsmInfo(Target.createMCAsmInfo(*Registers, Triple, Options)),
        Instrs(Target.createMCInstrInfo()),
        Subtarget(Target.createMCSubtargetInfo(Triple, llvmName(C), Features)),
        Context(Triple, AsmInfo.get(), Registers.get(), Subtarget.get(),
                Sources, &Options) {}

  llvm::Triple Triple;
  const llvm::Target &Target;
  llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> Registers;
  std::unique_ptr<llvm::MCAsmInfo> AsmInfo;
  std::unique_ptr<llvm::MCInstrInfo> Instrs;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  llvm::MCContext Context;

  static const llvm::Target &amdgcn() {
    static const llvm::Target *Found = [] {
      // Inside a compiler, register only what it has not: other threads may be
      // reading the rest.
      LLVMInitializeAMDGPUTargetInfo();
      std::string Error;
      const llvm::Target *T =
          llvm::TargetRegistry::lookupTarget(llvm::Triple(HsaTriple), Error);
      if (!T->hasMCAsmBackend())
        LLVMInitializeAMDGPUTargetMC();
      if (!T->hasMCAsmParser())
        LLVMInitializeAMDGPUAsmParser();
      LLVMInitializeAMDGPUDisassembler();
      return T;
    }();
    return *Found;
  }

  static const TargetBindings &bindings() {
    static const TargetBindings &Found = TargetBindings::get(
        *std::unique_ptr<llvm::MCInstrInfo>(amdgcn().createMCInstrInfo()),
        *std::unique_ptr<llvm::MCRegisterInfo>(
            amdgcn().createMCRegInfo(llvm::Triple(HsaTriple))));
    return Found;
  }

private:
  /// LLVM 22 lacks gfx1154. Later versions give it the features of gfx1153.
  static llvm::StringRef llvmName(const Chip &C) {
    return C.Name == "gfx1154" ? "gfx1153" : llvm::StringRef(C.Name);
  }
};

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_MCTARGET_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Where neither the flags nor the IR choose, the default is that of the LLVM
/// that wrote the IR.
//===----------------------------------------------------------------------===//

#include "TargetSetup.h"
#include "tandem/Isa/Chip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

void tandem::initializeTarget() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUAsmPrinter();
}

static StringRef attributeOf(const Function &F, StringRef Name) {
  return F.getFnAttribute(Name).getValueAsString();
}

StringRef tandem::chipNameOf(const CompileJob &Job, const Module &M) {
  if (!Job.Chip.empty())
    return Job.Chip;
  for (const Function &F : M)
    if (!F.isDeclaration() && !attributeOf(F, "target-cpu").empty())
      return attributeOf(F, "target-cpu");
  return "";
}

static Error checkChip(StringRef Chip, const Module &M) {
  if (Chip.empty())
    return createStringError("the IR names no chip; give --mcpu");
  if (!findChip(Chip))
    return createStringError("'" + Chip + "' is not a gfx11 chip");
  // LLVM would compile the function for its own chip, and label it as ours.
  for (const Function &F : M)
    if (StringRef Own = attributeOf(F, "target-cpu");
        !F.isDeclaration() && !Own.empty() && Own != Chip)
      return createStringError("'" + F.getName() + "' is for " + Own +
                               ", not for " + Chip);
  return Error::success();
}

static Error setTriple(const CompileJob &Job, Module &M) {
  Triple Given(Triple::normalize(Job.Triple));
  for (const Triple &Stated : {M.getTargetTriple(), Given})
    if (!Stated.isAMDGCN() && !Stated.empty() && Stated.str() != "unknown")
      return createStringError("the triple is '" + Stated.str() +
                               "', not amdgcn");
  if (!Job.Triple.empty())
    M.setTargetTriple(Given);
  else if (!M.getTargetTriple().isAMDGCN())
    M.setTargetTriple(Triple("amdgcn-amd-amdhsa"));
  return Error::success();
}

static Error setCodeObjectVersion(const CompileJob &Job, ForeignIr &Ir) {
  constexpr StringLiteral Flag = "amdhsa_code_object_version";
  Module &M = *Ir.Code;
  // The front end has already laid out the hidden arguments for this one.
  if (auto *Own =
          mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(Flag))) {
    uint64_t Version = Own->getZExtValue() / 100;
    if (Job.CodeObjectVersion && Job.CodeObjectVersion != Version)
      return createStringError(
          formatv("the IR is for code object version {0}, not {1}", Version,
                  Job.CodeObjectVersion));
  } else if (Job.CodeObjectVersion || Ir.Version < 21) {
    unsigned Version = Job.CodeObjectVersion ? Job.CodeObjectVersion : 5;
    M.addModuleFlag(Module::Error, Flag, Version * 100);
  }
  return Error::success();
}

static bool isKnown(StringRef Feature, const MCSubtargetInfo &Known) {
  return any_of(Known.getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &Entry) {
                  return Feature.drop_front() == Entry.Key;
                });
}

/// LLVM would only warn of an unknown feature, and compile without it.
static Error refuseFeature(StringRef Feature, unsigned Version) {
  return refuseIr(Version, "unknown feature '" + Feature + "'");
}

/// The function's list without the groups of instructions that only another
/// LLVM has a name for. Those just say what the chip can do.
static Expected<std::string> knownFeatures(const Function &F,
                                           const MCSubtargetInfo &Known,
                                           unsigned Version) {
  SmallVector<StringRef, 32> Features;
  for (StringRef Feature : split(attributeOf(F, "target-features"), ',')) {
    bool NamesInstructions =
        Feature.starts_with("+") &&
        (Feature.ends_with("-inst") || Feature.ends_with("-insts"));
    if (isKnown(Feature, Known))
      Features.push_back(Feature);
    else if (!Feature.empty() && !NamesInstructions)
      return refuseFeature(Feature, Version);
  }
  return join(Features, ",");
}

/// \p Own between the defaults of the IR's version and the job's features.
static std::string featuresAround(StringRef Own, const CompileJob &Job,
                                  unsigned Version) {
  SmallVector<StringRef> Features;
  // Before LLVM 22, a 16-bit value had a whole register. Inline assembly and
  // the host's assembler count on that.
  if (Version < 22)
    Features.push_back("-real-true16");
  if (!Own.empty())
    Features.push_back(Own);
  for (StringRef Feature : Job.Features) {
    if (Feature == "+wavefrontsize32" || Feature == "+wavefrontsize64")
      Features.push_back(Feature.ends_with("32") ? "-wavefrontsize64"
                                                 : "-wavefrontsize32");
    Features.push_back(Feature);
  }
  return join(Features, ",");
}

static void setDefault(Function &F, StringRef Attribute, StringRef Value) {
  if (!Value.empty() && !F.hasFnAttribute(Attribute))
    F.addFnAttr(Attribute, Value);
}

Expected<std::unique_ptr<TargetMachine>>
tandem::setUpTarget(const CompileJob &Job, ForeignIr &Ir) {
  Module &M = *Ir.Code;
  StringRef Chip = chipNameOf(Job, M);
  if (Error E = setTriple(Job, M))
    return refuseIr(Ir.Version, toString(std::move(E)));
  if (Error E = checkChip(Chip, M))
    return E;
  if (Error E = setCodeObjectVersion(Job, Ir))
    return E;

  std::string Problem;
  const Target *Gpu =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!Gpu)
    return createStringError(Problem);
  std::unique_ptr<MCSubtargetInfo> Known(
      Gpu->createMCSubtargetInfo(M.getTargetTriple(), "", ""));
  if (!Known->isCPUStringValid(Chip))
    return createStringError(formatv("Tandem's LLVM {0} cannot compile for {1}",
                                     LLVM_VERSION_MAJOR, Chip));
  for (StringRef Feature :
       concat<const std::string>(Job.DefaultFeatures, Job.Features))
    if (!isKnown(Feature, *Known))
      return refuseFeature(Feature, Ir.Version);
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    // A function's own list replaces the target machine's.
    if (F.hasFnAttribute("target-features")) {
      Expected<std::string> Own = knownFeatures(F, *Known, Ir.Version);
      if (!Own)
        return Own.takeError();
      F.addFnAttr("target-features", featuresAround(*Own, Job, Ir.Version));
    }
    setDefault(F, "denormal-fp-math", Job.Denormals);
    setDefault(F, "denormal-fp-math-f32", Job.DenormalsF32);
  }

  TargetOptions Options;
  Options.AllowFPOpFusion = Job.Contraction;
  Options.UseInitArray = true;
  Options.MCOptions.AsmVerbose = true;
  Options.MCOptions.PreserveAsmComments = true;
  std::unique_ptr<TargetMachine> TM(Gpu->createTargetMachine(
      M.getTargetTriple(), Chip,
      featuresAround(join(Job.DefaultFeatures, ","), Job, Ir.Version), Options,
      Reloc::PIC_, std::nullopt, Job.Level));
  M.setDataLayout(TM->createDataLayout());
  return TM;
}

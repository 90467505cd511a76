//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds out which LLVM wrote some IR, and reads it accordingly.
//===----------------------------------------------------------------------===//

#include "ForeignIr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned OldestVersion = 19, NewestVersion = 23;

Error tandem::refuseIr(unsigned Version, const Twine &Cause) {
  if (Version <= LLVM_VERSION_MAJOR)
    return createStringError(Cause);
  return createStringError(formatv(
      "this IR is from LLVM {0}, and Tandem's LLVM {1} cannot take all of it "
      "({2}). Compile with clang {1} or older{3}",
      Version, LLVM_VERSION_MAJOR, Cause.str(),
      Version > NewestVersion
          ? ""
          : ", or emit bitcode without -g and without flushing denormals"));
}

/// The number after the first \p Prefix in \p Text, or 0.
static unsigned numberAfter(StringRef Prefix, StringRef Text) {
  unsigned Number = 0;
  StringRef Rest = Text.split(Prefix).second;
  return Rest.consumeInteger(10, Number) ? 0 : Number;
}

static unsigned clangVersionIn(StringRef Text) {
  return numberAfter("clang version ", Text);
}

/// The front end's entry comes first, before those of linked libraries. Triton
/// writes none, so its first entry is a library's.
static unsigned frontEndVersion(const Module &M) {
  const NamedMDNode *Idents = M.getNamedMetadata("llvm.ident");
  if (!Idents || !Idents->getNumOperands() ||
      M.getSourceFileName() == "LLVMDialectModule")
    return 0;
  return clangVersionIn(
      cast<MDString>(Idents->getOperand(0)->getOperand(0))->getString());
}

static std::string describe(const SMDiagnostic &Problem) {
  if (Problem.getLineNo() <= 0)
    return Problem.getMessage().str();
  return formatv("line {0}: {1}", Problem.getLineNo(), Problem.getMessage());
}

/// LLVM would compile a call to one as a call to an undefined function.
static Error checkIntrinsics(const Module &M) {
  for (const Function &F : M)
    if (F.isIntrinsic() && !F.getIntrinsicID() && !F.use_empty())
      return createStringError("unknown intrinsic '" + F.getName() + "'");
  return Error::success();
}

/// In `v_pk_fmac_f16 v0, 1.0, v1`, LLVM 19's assembler takes the constant for
/// (1, 1), and LLVM 22's for (1, 0).
static bool hasAmbiguousAssembly(const Module &M) {
  auto IsAmbiguous = [](StringRef Text) {
    return Text.contains_insensitive("v_pk_fmac_f16");
  };
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm() &&
          IsAmbiguous(
              cast<InlineAsm>(Call->getCalledOperand())->getAsmString()))
        return true;
  return IsAmbiguous(M.getModuleInlineAsm());
}

Expected<ForeignIr> tandem::readForeignIr(const CompileJob &Job,
                                          LLVMContext &Context) {
  StringRef Bytes = Job.Ir.getBuffer();
  bool IsBitcode = identify_magic(Bytes) == file_magic::bitcode;
  if (Bytes.trim().empty())
    return createStringError("the input is empty");
  if (!IsBitcode && Bytes.contains('\0'))
    return createStringError("the input is neither bitcode nor IR in UTF-8");
  Bytes.consume_front("\xef\xbb\xbf");
  unsigned Writer = 0;
  if (IsBitcode)
    Writer = numberAfter(
        "LLVM",
        expectedToOptional(getBitcodeProducerString(Job.Ir)).value_or(""));

  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIR({Bytes, Job.Ir.getBufferIdentifier()}, Problem, Context);
  if (!M)
    return refuseIr(
        std::max(Job.IrVersion, IsBitcode ? Writer : clangVersionIn(Bytes)),
        describe(Problem));
  std::string Fault;
  if (raw_string_ostream Stream(Fault); verifyModule(*M, &Stream))
    return refuseIr(std::max(Job.IrVersion, Writer),
                    "invalid IR: " + StringRef(Fault).split('\n').first);

  unsigned Version = LLVM_VERSION_MAJOR;
  for (unsigned Stated : {Writer, frontEndVersion(*M), Job.IrVersion})
    Version = Stated ? Stated : Version;
  // A newer LLVM has rewritten what an older front end said.
  if (Writer > LLVM_VERSION_MAJOR)
    Version = std::max(Version, Writer);
  if (Version < OldestVersion)
    return createStringError(
        formatv("this IR is from LLVM {0}, and Tandem's LLVM {1} takes that of "
                "LLVM {2} or later. Use a newer compiler",
                Version, LLVM_VERSION_MAJOR, OldestVersion));
  if (Version > NewestVersion)
    return refuseIr(Version, "what changed after LLVM " + Twine(NewestVersion) +
                                 " is unknown");

  if (Error E = checkIntrinsics(*M))
    return refuseIr(Version, toString(std::move(E)));
  // An older back end gives such a kernel the handle that the runtime needs.
  // LLVM 22 expects the front end to have done so.
  for (const Function &F : *M)
    if (F.hasFnAttribute("enqueued-block"))
      return createStringError(
          formatv("LLVM {0} cannot take enqueue_kernel as LLVM {1} writes it",
                  LLVM_VERSION_MAJOR, Version));
  if (Version < LLVM_VERSION_MAJOR && hasAmbiguousAssembly(*M))
    return createStringError(
        formatv("LLVM {0} and LLVM {1} may assemble v_pk_fmac_f16 differently",
                LLVM_VERSION_MAJOR, Version));
  if (Version < LLVM_VERSION_MAJOR)
    upgradeOlderIr(*M, Version);
  if (Version > LLVM_VERSION_MAJOR)
    if (Error E = convertNewerIr(*M, Job.Ir))
      return refuseIr(Version, toString(std::move(E)));
  return ForeignIr{std::move(M), Version};
}

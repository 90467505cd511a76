//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM rejects most that a newer version adds: instructions, types and
/// keywords. This file looks for what it would pass over in silence.
//===----------------------------------------------------------------------===//

#include "ForeignIr.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"

using namespace llvm;
using namespace tandem;

/// The back end's function attributes, without "amdgpu-".
static constexpr StringLiteral KnownAttributes[] = {
    "32bit-address-high-bits",
    "agpr-alloc",
    "cluster-dims",
    "color-export",
    "depth-export",
    "dx10-clamp",
    "dynamic-vgpr-block-size",
    "expand-waitcnt-profiling",
    "expert-scheduling-mode",
    "flat-work-group-size",
    "gds-size",
    "git-ptr-high",
    "hard-clause-length-limit",
    "ieee",
    "implicitarg-num-bytes",
    "lds-size",
    "max-memory-cluster-dwords",
    "max-num-workgroups",
    "memory-bound",
    "nsa-threshold",
    "num-sgpr",
    "num-vgpr",
    "post-ra-direction",
    "prealloc-sgpr-spill-vgprs",
    "promote-alloca-to-vector-max-regs",
    "promote-alloca-to-vector-vgpr-ratio",
    "ps-wqm-outputs",
    "sched-strategy",
    "unroll-threshold",
    "wave-limiter",
    "wave-priority-threshold",
    "waves-per-eu"};

static constexpr StringLiteral KnownModuleFlags[] = {
    "amdgpu_printf_kind", "amdhsa_code_object_version"};

static Error checkAttributes(const Function &F) {
  for (Attribute A : F.getAttributes().getFnAttrs()) {
    StringRef Name = A.isStringAttribute() ? A.getKindAsString() : "";
    // "amdgpu-no-X" only says that the function has no use for X.
    if (Name.consume_front("amdgpu-") && !Name.starts_with("no-") &&
        !is_contained(KnownAttributes, Name))
      return createStringError("unknown attribute 'amdgpu-" + Name + "' on '" +
                               F.getName() + "'");
  }
  return Error::success();
}

static Error checkModuleFlags(const Module &M) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  for (const Module::ModuleFlagEntry &Flag : Flags) {
    StringRef Name = Flag.Key->getString();
    if ((Name.starts_with("amdgpu") || Name.starts_with("amdhsa")) &&
        !is_contained(KnownModuleFlags, Name))
      return createStringError("unknown module flag '" + Name + "'");
  }
  return Error::success();
}

/// The bitcode reader takes a constant of an unknown kind for poison. \p Cursor
/// has just entered the block \p Block, and is left at its end.
static Error checkConstants(BitstreamCursor &Cursor, unsigned Block,
                            BitstreamBlockInfo &Abbreviations) {
  for (;;) {
    BitstreamEntry Entry;
    if (Error E = Cursor.advance().moveInto(Entry))
      return E;
    if (Entry.Kind == BitstreamEntry::Record) {
      Expected<unsigned> Code = Cursor.skipRecord(Entry.ID);
      if (!Code)
        return Code.takeError();
      if (Block == bitc::CONSTANTS_BLOCK_ID && *Code > bitc::CST_CODE_PTRAUTH2)
        return createStringError("unknown kind of constant " + Twine(*Code));
    } else if (Entry.Kind != BitstreamEntry::SubBlock) {
      return Error::success();
    } else if (Entry.ID == bitc::BLOCKINFO_BLOCK_ID) {
      std::optional<BitstreamBlockInfo> Read;
      if (Error E = Cursor.ReadBlockInfoBlock().moveInto(Read))
        return E;
      Abbreviations = Read.value_or(BitstreamBlockInfo());
    } else if (Error E = Cursor.EnterSubBlock(Entry.ID)) {
      return E;
    } else if (Error E = checkConstants(Cursor, Entry.ID, Abbreviations)) {
      return E;
    }
  }
}

static Error checkBitcode(MemoryBufferRef Source) {
  Expected<std::vector<BitcodeModule>> Modules = getBitcodeModuleList(Source);
  if (!Modules)
    return Modules.takeError();
  // The module's blocks form a stream of their own, whose end ends the walk.
  BitstreamCursor Cursor(Modules->front().getBuffer());
  BitstreamBlockInfo Abbreviations;
  Cursor.setBlockInfo(&Abbreviations);
  return checkConstants(Cursor, /*Block=*/~0u, Abbreviations);
}

Error tandem::convertNewerIr(Module &M, MemoryBufferRef Source) {
  if (identify_magic(Source.getBuffer()) == file_magic::bitcode)
    if (Error E = checkBitcode(Source))
      return E;
  for (Function &F : M) {
    if (Error E = checkAttributes(F))
      return E;
    // LLVM 23 says this by the attribute's presence alone.
    constexpr StringLiteral Uniform = "uniform-work-group-size";
    if (F.hasFnAttribute(Uniform) &&
        F.getFnAttribute(Uniform).getValueAsString().empty())
      F.addFnAttr(Uniform, "true");
  }
  return checkModuleFlags(M);
}

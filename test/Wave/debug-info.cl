// DWARF numbers VGPRs from 1536 in wave32 and from 2560 in wave64; the dump
// names only the second kind. A clone has an entry of its own.
// RUN: env TANDEM_OPTIONS=wave=64 %cl -mcpu=gfx1100 -g -c %s -o %t.o
// RUN: llvm-dwarfdump --verify %t.o
// RUN: llvm-dwarfdump --name=twice --show-children %t.o | FileCheck %s
// CHECK: DW_AT_name ("twice")
// CHECK: DW_OP_{{b?}}regx 0x600
// CHECK: DW_AT_linkage_name ("twice.wave64")
// CHECK: DW_OP_{{b?}}regx VGPR0
#include "Inputs/kernels.h"

__attribute__((noinline)) float twice(float x) { return x * 2; }
KERNEL(64) caller(ARGS) { out[LID] = twice(in[LID]); }

// The mark names each function, so it stays true when objects are linked, and it
// survives assembly and stripping.
// RUN: %cl -mcpu=gfx1100 %s -S -o %t.s
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o %t.o
// RUN: %stock_cl -mcpu=gfx1100 %root/examples/nbody.cl -c -o %t.stock.o
// RUN: ld.lld -shared --strip-all %t.o %t.stock.o -o %t.hsaco
// RUN: tandem report %t.s | FileCheck %s
// RUN: tandem report %t.hsaco | FileCheck %s --check-prefixes=CHECK,LINKED

// CHECK-LABEL: kernel kept
// CHECK-NEXT: compiled by Tandem {{[0-9.]+}} with wave=keep,pair=on,wmma=auto
__kernel __attribute__((annotate("tandem:wave=keep"))) void kept(__global int *p) { *p = 1; }

// CHECK-LABEL: kernel safe
// CHECK-NEXT: compiled by Tandem {{[0-9.]+}} with wave=32,pair=safe,wmma=auto
__kernel __attribute__((annotate("tandem:wave=32,pair=safe"))) void safe(__global int *p) { *p = 2; }

// CHECK-LABEL: kernel untouched
// CHECK-NEXT: compiled without Tandem
__kernel __attribute__((annotate("tandem:off"))) void untouched(__global int *p) { *p = 3; }

// LINKED-LABEL: kernel nbody
// LINKED-NEXT: compiled without Tandem

// RUN: env TANDEM_OPTIONS=off %cl -mcpu=gfx1100 %root/examples/nbody.cl -c -o %t.off.o
// RUN: cmp %t.stock.o %t.off.o

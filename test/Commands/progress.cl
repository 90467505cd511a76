// Progress appears on a terminal, is erased before the result, and never reaches a pipe.
// RUN: rm -rf %t && mkdir %t && cd %t && %stock_cl -mcpu=gfx1100 %s -o k.hsaco
// RUN: %python %S/Inputs/slow_input.py k.hsaco | FileCheck %s --match-full-lines

// CHECK:      check terminal: <erase>tandem: file 1 of 1, code object 1<erase>{{.*}} 0 illegal
// CHECK-NEXT: check pipe: {{[^<]*}} 0 illegal
// CHECK-NEXT: report terminal: <erase>tandem: file 1 of 1, kernel 1<erase>kernel one {{.*}}
// CHECK-NEXT: report pipe: kernel one {{[^<]*}}
// CHECK-NEXT: diff terminal: <erase>tandem: file 1 of 2, kernel 1{{.*}}<erase>Total {{.*}}
// CHECK-NEXT: diff pipe: Total {{[^<]*}}
// CHECK-NEXT: equiv terminal: <erase>tandem: file 1 of 1, kernel 1<erase>one: same {{.*}}
// CHECK-NEXT: equiv pipe: one: same {{[^<]*}}

kernel void one(global int *out) { *out = 1; }

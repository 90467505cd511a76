// A list of options with spaces still gives flags that work in $(...).

// RUN: bash -c '%stock_cl -mcpu=gfx1100 -S %s -o - $(tandem flags --for=opencl --options="wave=64, pair=safe")' | FileCheck %s
// RUN: tandem flags --for=llc --options=' wave=64, pair=safe ' | grep ' -tandem=wave=64,pair=safe$'
// CHECK: .wavefront_size: 64

kernel void k(global int *p) { *p = 1; }

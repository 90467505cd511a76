// Each way to make a 24-bit factor and to add the product. The reference forms no 24-bit multiply.
// DEFINE: %{flags} = -mcpu=gfx1100 -w -S %s
// RUN: %stock_cl %{flags} -mllvm -amdgpu-codegenprepare-mul24=0 -o %t.right.s
// RUN: %cl %{flags} -o %t.s -Rpass=tandem-repair 2>&1 | grep -v __clang_ocl \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: tandem equiv --strict %t.right.s %t.s
// RUN: %cl %{flags} -O1 -mwavefrontsize64 -o %t.s && tandem equiv --strict %t.right.s %t.s
// RUN: %cl %{flags} -mllvm -global-isel -o %t.s && tandem equiv --strict %t.right.s %t.s
//
// The kernels without the fault keep stock's code.
// RUN: %stock_cl %{flags} -DONLY_SOUND -o %t.stock.s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %cl %{flags} -DONLY_SOUND -o %t.s
// RUN: grep -v -i tandem %t.s | diff %t.stock.s -

// The hashing gives every input a top byte.
#define KERNEL(name, result)                                                            \
  kernel void name(global const uint *in, global ulong *out, global const char *bytes) { \
    uint i = __builtin_amdgcn_workitem_id_x();                                          \
    uint a = in[i] * 0x9e3779b1, b = in[i + 1024] * 0x85ebca6b;                         \
    ulong c = out[i];                                                                   \
    out[i] = result;                                                                    \
  }
#define U24(x) ((ulong)((x) & 0xffffff))
#define S24(x) ((long)((int)((x) << 8) >> 8))

#ifndef ONLY_SOUND
// CHECK: remark: in 'shifts'
KERNEL(shifts, c + (ulong)(a << 8 >> 8) * (b << 8 >> 8))
// CHECK: remark: in 'bit_field'
KERNEL(bit_field, c + (ulong)(a >> 3 & 0xffffff) * (b >> 8))
// CHECK: remark: in 'shifted_mask'
KERNEL(shifted_mask, c + (ulong)((a & 0xffff) << 8) * (b >> 9))
// CHECK: remark: in 'packed'
KERNEL(packed, c + (ulong)((a & 0xffff) << 8 | b >> 24) * 1000003)
// CHECK: remark: in 'complement'
KERNEL(complement, c + (ulong)((a >> 8) ^ 0xffffff) * (b >> 8))
// CHECK: remark: in 'shifted_complement'
KERNEL(shifted_complement, c + (ulong)((65535 - a % 65533) << 8) * (b >> 9))
// CHECK: remark: in 'selected'
KERNEL(selected, c + (ulong)(c & 1 ? a & 0xffffff : b >> 9) * (b >> 8))
// Only the DAG knows that this mask clears nothing but the top byte.
// CHECK: remark: in 'permuted'
KERNEL(permuted, c + (ulong)(__builtin_amdgcn_perm(a, b, 0x030c0c00) & 0xffff) * (b >> 9))
// CHECK: remark: in 'constant_addend'
KERNEL(constant_addend, U24(a) * U24(b) - 12345)
// CHECK: remark: in 'address'
KERNEL(address, (ulong)(bytes + U24(a) * U24(b)) - (ulong)out)
// CHECK-COUNT-2: remark: in 'vector'
typedef uint uint2 __attribute__((ext_vector_type(2)));
typedef ulong ulong2 __attribute__((ext_vector_type(2)));
kernel void vector(global const uint2 *in, global ulong2 *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  uint2 a = in[i] * 0x9e3779b1 & 0xffffff, b = in[i + 1024] * 0x85ebca6b & 0xffffff;
  out[i] += __builtin_convertvector(a, ulong2) * __builtin_convertvector(b, ulong2);
}
#endif

KERNEL(not_added, c ^ U24(a) * U24(b))
KERNEL(subtracted, c - U24(a) * U24(b))
KERNEL(remainder, c + (ulong)(a % 65533) * (b / 515))
KERNEL(is_signed, c + S24(a) * S24(b))
KERNEL(low_half, (uint)c + (a & 0xffffff) * (b & 0xffffff))
KERNEL(high_half, c + (U24(a) * U24(b) >> 32))
KERNEL(signed_high_half, c + (S24(a) * S24(b) >> 32))
KERNEL(narrow_masks, c + (ulong)(a & 0xfffff) * (b & 0xffff))
KERNEL(top_bits, c + (ulong)(a >> 9) * (b >> 12))
KERNEL(work_item, c + (ulong)(i + 5) * 1000003)

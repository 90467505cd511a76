// A kernel with one buffer, at s[0:1]. v0 holds the work-item's number, and v1
// four times that.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"

.macro begin name
  .text
  .p2align 8
  .globl \name
  .type \name,@function
\name:
  s_load_b64 s[0:1], s[0:1]
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
.endm

// Appends each work-item's value of a VGPR to the buffer.
.macro put reg, items=1
  global_store_b32 v1, \reg, s[0:1]
  v_add_nc_u32 v1, 4 * \items, v1
.endm

.macro end name, wave32=1, lds=0, scratch=0, vgprs=8
  s_endpgm
  .size \name, . - \name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_wavefront_size32 \wave32
    .amdhsa_group_segment_fixed_size \lds
    .amdhsa_private_segment_fixed_size \scratch
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr \vgprs
    .amdhsa_next_free_sgpr 16
  .end_amdhsa_kernel
.endm

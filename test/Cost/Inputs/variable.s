.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.type f,@function
f:
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, stride@rel32@lo+4
  s_addc_u32 s1, s1, stride@rel32@hi+12
  s_load_b32 s2, s[0:1], 0
  s_and_b32 s2, s2, 63
  v_mbcnt_lo_u32_b32 v0, -1, 0
  v_mul_u32_u24 v0, s2, v0
  global_load_b32 v1, v0, s[0:1]
  s_endpgm
.size f, . - f
.data
stride: .long 0

.set v1_offset, 4
.set v2_offset, 8
  ds_load_b32 v1, v2 offset:v1_offset
  ds_load_b32 v2, v3 offset:v2_offset
.set v2_offset, 16
  ds_load_b32 v2, v3 offset:v2_offset
  v_add_f16 v1, v2, v3
  v_add_f16 v1, v200, v3
  v_fma_f32 v1, v1, v2, v3
  v_fma_f32 v1, v2, v1, v3
  v_fma_f32 v255, v7, v255, v9
  global_load_b128 v[0:3], v[4:5], off
  global_load_b128 v[251:254], v[9:10], off
  v_dual_fmac_f32 v0, v2, v3 :: v_dual_fmac_f32 v1, v5, v4
  v_dual_fmac_f32 v7, v9, v10 :: v_dual_fmac_f32 v12, v14, v15
.set twice, 1
.rept twice + 1
  v_mov_b32 v010, v1
.endr

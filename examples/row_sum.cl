// Sums each run of 4 values across lanes, with the shuffle that HIP's __shfl_xor expands to.
static float from_lane_xor(float value, int mask) {
  int lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  return as_float(__builtin_amdgcn_ds_bpermute((lane ^ mask) * 4, as_int(value)));
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void row_sum(__global float *data) {
  unsigned item = __builtin_amdgcn_workitem_id_x();
  float sum = data[item];
  sum += from_lane_xor(sum, 1);
  sum += from_lane_xor(sum, 2);
  data[item] = sum;
}

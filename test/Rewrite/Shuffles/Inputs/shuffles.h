// Shuffles with the meaning that HIP gives them: a lane whose source is outside
// its segment of `width` lanes keeps its own value.
#define INLINE static inline __attribute__((always_inline))
#define KERNEL(n) kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#define ITEM __builtin_amdgcn_workitem_id_x()
#define LANE                                                                   \
  (int)__builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0))

INLINE int from_lane(int v, int lane) {
  return __builtin_amdgcn_ds_bpermute(4 * lane, v);
}
INLINE int shuffle_index(int v, int index, int width) {
  return from_lane(v, (LANE & -width) + (index & (width - 1)));
}
INLINE int shuffle_xor(int v, int mask, int width) {
  int lane = LANE, other = lane ^ mask;
  return from_lane(v, other < ((lane + width) & -width) ? other : lane);
}
INLINE int shuffle_up(int v, int distance, int width) {
  int lane = LANE, other = lane - distance;
  return from_lane(v, other >= (lane & -width) ? other : lane);
}
INLINE int shuffle_down(int v, int distance, int width) {
  int lane = LANE;
  bool inside = (lane & (width - 1)) + distance < width;
  return from_lane(v, inside ? lane + distance : lane);
}

#define FLOAT(shuffle, v, ...) as_float(shuffle(as_int(v), __VA_ARGS__))
#define WIDE(shuffle, v, ...)                                                  \
  as_long((int2)(shuffle(as_int2(v).x, __VA_ARGS__),                           \
                 shuffle(as_int2(v).y, __VA_ARGS__)))

// The pull of every body on every other, with the sources staged through LDS.
// Launch one work-item per two bodies, in groups of 64; `count` is a multiple
// of 128. With one body each, the loop would wait for LDS.
#define GROUP 64

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
nbody(__global const float4 *restrict bodies, __global float4 *restrict pulls,
      int count, float softening) {
  __local float4 tile[GROUP];
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  unsigned self = 2 * (__builtin_amdgcn_workgroup_id_x() * GROUP + lane);
  float3 here[2] = {bodies[self].xyz, bodies[self + 1].xyz};
  float3 pull[2] = {0, 0};

  for (int first = 0; first < count; first += GROUP) {
    tile[lane] = bodies[first + lane];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#pragma unroll 4
    for (int i = 0; i < GROUP; ++i) {
      for (int own = 0; own < 2; ++own) {
        float3 offset = tile[i].xyz - here[own];
        float squared = softening + offset.x * offset.x + offset.y * offset.y +
                        offset.z * offset.z;
        float inverse = __builtin_amdgcn_rsqf(squared);
        pull[own] += offset * (tile[i].w * inverse * inverse * inverse);
      }
    }
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }
  pulls[self] = (float4)(pull[0], 0);
  pulls[self + 1] = (float4)(pull[1], 0);
}

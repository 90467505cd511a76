// Each kind of advice, on a kernel that has its cause and on a twin that does not.
// RUN: %stock_cl -mcpu=gfx1100 -gline-tables-only -mllvm -amdgpu-internalize-symbols -c %s -o %t.o
// DEFINE: %{advice} = tandem report %t.o --kernel
#define ID __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * 64 + ID)
#define KERNEL kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
#define UNROLLED(n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define ROLLED(n) _Pragma("nounroll") for (int i = 0; i < n; ++i)
#define FENCE __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup")

// RUN: %{advice}=one_by_one | FileCheck %s --check-prefix=SERIAL
// RUN: %{advice}=all_at_once | not grep serial-loads
// SERIAL: advice, with the cycles per work-item at stake:
// SERIAL-NEXT: {{[0-9.]+}} ({{[0-9]+}}%) serial-loads at {{.*}}advice.cl:[[@LINE+4]]
// SERIAL-NEXT: Loads wait for each other, 32 times in a row.
KERNEL one_by_one(global const float *in, global float *out) {
  float sum = 0;
  ROLLED(32) sum += in[ID + 64 * i];
  out[ID] = sum;
}
KERNEL all_at_once(global const float *in, global float *out) {
  float sum = 0;
  UNROLLED(8) sum += in[ID + 64 * i];
  out[ID] = sum;
}

// RUN: %{advice}=columns | FileCheck %s --check-prefix=LINES
// RUN: %{advice}=rows | not grep advice,
// LINES: at stake:
// LINES-NEXT: uncoalesced at {{.*}}advice.cl:[[@LINE+3]]
// LINES-NEXT: An access touches 32 cache lines where 1 would do.
KERNEL columns(global const float *in, global float *out) {
  float x = in[GLOBAL_ID * 32];
  out[GLOBAL_ID] = x;
}
KERNEL rows(global const float *in, global float *out) { out[GLOBAL_ID] = in[GLOBAL_ID]; }

// RUN: %{advice}=transposes --arg=1=32 | FileCheck %s --check-prefix=BANKS
// RUN: %{advice}=transposes --arg=1=33 | not grep lds-conflicts
// BANKS: at stake:
// BANKS-NEXT: lds-conflicts at {{.*}}advice.cl:[[@LINE+7]]
// BANKS-NEXT: An LDS access takes 32 passes through the banks where 1 would do.
KERNEL transposes(global float *out, int pitch) {
  local float tile[33 * 32];
  tile[ID] = out[ID];
  FENCE;
  float sum = 0;
  ROLLED(32) sum += tile[ID % 32 * pitch + i];
  out[ID] = sum;
}

// RUN: %{advice}=cramped | FileCheck %s --check-prefix=SPILLS
// RUN: %{advice}=roomy | not grep spills
// RUN: %{advice}=private_array | grep 'Private data lives in scratch memory'
// SPILLS: at stake:
// SPILLS-NEXT: spills at {{.*}}advice.cl
// SPILLS-NEXT: Registers spill to scratch memory, {{[0-9]+}} of them.
#define MANY_VALUES(n)                                                                             \
  float s[n], sum = 0;                                                                             \
  UNROLLED(n) s[i] = data[ID] + i;                                                                 \
  ROLLED(64) UNROLLED(n) s[i] = s[i] * s[(i + 7) % n] + 1;                                         \
  UNROLLED(n) sum += s[i];                                                                         \
  data[ID] = sum;
__attribute__((amdgpu_waves_per_eu(16))) KERNEL cramped(global float *data) { MANY_VALUES(120) }
KERNEL roomy(global float *data) { MANY_VALUES(120) }
KERNEL private_array(global float *data, int step) {
  float own[600];
  ROLLED(600) own[i] = i;
  data[ID] = own[step];
}

// RUN: %{advice}=multiplies | FileCheck %s --check-prefix=MULTIPLY
// RUN: %{advice}=exponentials | grep 'Transcendentals and reciprocals run at a quarter'
// RUN: %{advice}=shifts | not grep advice,
// MULTIPLY: at stake:
// MULTIPLY-NEXT: quarter-rate at {{.*}}advice.cl:[[@LINE+4]]
// MULTIPLY-NEXT: 32-bit integer multiplies
KERNEL multiplies(global uint *data) {
  uint x = data[ID];
  UNROLLED(64) x = (x ^ i) * 0x846ca68b;
  data[ID] = x;
}
KERNEL exponentials(global float *data) {
  float x = data[ID];
  UNROLLED(64) x = __builtin_amdgcn_exp2f(x);
  data[ID] = x;
}
KERNEL shifts(global uint *data) {
  uint x = data[ID];
  UNROLLED(64) x = (x ^ i) + (x << 5);
  data[ID] = x;
}

// The same hash gives an address in the first kernel, and also a result in the second.
// RUN: %{advice}=hashed_index | FileCheck %s --check-prefix=ADDRESS
// RUN: %{advice}=hashed_value | not grep address-arithmetic
// ADDRESS: at stake:
// ADDRESS-NEXT: address-arithmetic at {{.*}}advice.cl:[[@LINE+1]]
static uint mix(uint x) { UNROLLED(64) x = (x ^ i) + (x << 5); return x; }
KERNEL hashed_index(global uint *data) { data[mix(ID) >> 27] = 1; }
KERNEL hashed_value(global uint *data) { data[mix(ID) >> 27] = mix(ID); }

// RUN: %{advice}=permutes | FileCheck %s --check-prefix=SHUFFLE
// RUN: %{advice}=dpp | not grep shuffles
// SHUFFLE: at stake:
// SHUFFLE-NEXT: shuffles at {{.*}}advice.cl:[[@LINE+3]]
KERNEL permutes(global int *data) {
  int x = data[ID];
  UNROLLED(32) x += __builtin_amdgcn_ds_bpermute(4 * (ID ^ 1), x);
  data[ID] = x;
}
KERNEL dpp(global int *data) {
  int x = data[ID];
  UNROLLED(32) x += __builtin_amdgcn_mov_dpp(x, 0xb1, 15, 15, true);
  data[ID] = x;
}

// One FP64 operation hides behind the stream of the second kernel.
// RUN: %{advice}=doubles | FileCheck %s --check-prefix=FP64
// RUN: %{advice}=hidden_double | not grep fp64
// FP64: at stake:
// FP64-NEXT: (9{{[0-9]}}%) fp64 at {{.*}}advice.cl:[[@LINE+3]]
KERNEL doubles(global float *data) {
  float x = data[ID];
  UNROLLED(32) x = x * 0.1 + 1;
  data[ID] = x;
}
KERNEL hidden_double(global double4 *data) {
  double4 x = data[GLOBAL_ID];
  data[GLOBAL_ID] = (double4)(x.yzw, x.x * 0.1);
}

// RUN: %{advice}=chain --dynamic-lds=22528 | FileCheck %s --check-prefix=WAVES
// RUN: %{advice}=chain | not grep advice,
// WAVES: at stake:
// WAVES-NEXT: occupancy at {{.*}}advice.cl
// WAVES-NEXT: With 21504 bytes of LDS instead of 22528, each SIMD would hold 3 waves instead of 2.5.
// RUN: %{advice}=wide_chain | grep 'With 192 VGPRs instead of 193, each SIMD would hold 8 waves instead of 7'
KERNEL chain(global float *data) {
  float x = data[ID];
  UNROLLED(200) x = x * x + 1;
  data[ID] = x;
}
KERNEL wide_chain(global uint *data) {
  __asm volatile("" ::: "v192");
  uint x = 0;
  ROLLED(64) x = data[x + ID];
  data[ID] = x;
}

// RUN: %{advice}=columns --json | FileCheck %s --check-prefix=JSON
// RUN: %{advice}=columns --html=%t.html && grep -q '"kind":"uncoalesced"' %t.html
// JSON: "advice": [
// JSON: "cycles_per_work_item":
// JSON: "kind": "uncoalesced",
// JSON: "share": 0.{{[5-9]}}
// JSON: "source": "{{.*}}advice.cl:33",

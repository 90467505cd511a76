// equiv runs loops for many trips, and says when it could not.

// RUN: %stock_cl -mcpu=gfx1100 -S %s -DWRONG=0 -o %t.a.s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -DWRONG=1 -o %t.b.s
// RUN: %status 1 tandem equiv %t.a.s %t.b.s | FileCheck %s
// RUN: tandem equiv %t.a.s %t.b.s --kernel=unreached --kernel=reads_ahead --strict --json \
// RUN:   | FileCheck %s --check-prefix=JSON

#define X __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define KERNEL kernel __attribute__((reqd_work_group_size(64, 1, 1))) void

// The builds differ in one late trip, as after a wrong remainder of an unrolled loop.
// CHECK: counted: different
KERNEL counted(global const int *in, global int *out, int n) {
  int sum = 0;
#pragma nounroll
  for (int i = 0; i < n; ++i)
    sum += WRONG && i == 18 && n % 8 ? 0 : in[64 * i + X];
  out[X] = sum;
}

// CHECK: strided: different
KERNEL strided(global const int *in, global int *out, int n) {
  int sum = 0;
  for (int i = X; i < n; i += 512)
    sum += WRONG && i / 512 == 17 ? 0 : in[i];
  out[X] = sum;
}

// The pitch has 64 bits, and two groups race once the loop is entered.
// CHECK: rows: different
KERNEL rows(global const int *in, global int *out, ulong pitch, int n) {
  int sum = 0;
  in += GROUP * pitch;
#pragma nounroll
  for (int i = 0; i < n; ++i, in += pitch)
    sum += in[X] + (WRONG && i == 2);
  out[X] = sum;
}

// Sizes that fit the grid give millions of trips.
// CHECK: cube: different
KERNEL cube(global const int *in, global int *out, int x, int y, int z) {
  int sum = 0;
#pragma nounroll
  for (int i = 0; i < x * y * z * x; ++i)
    sum += in[X] ^ i;
  out[X] = sum + (WRONG && x > 1 && y > 1 && z > 1);
}

// CHECK: optional: different
KERNEL optional(global const int *bias, global int *out) { out[X] = bias ? bias[X] : WRONG; }

// CHECK: unreached: same {{.*}} of the second build; 1 of 2 loops never entered{{$}}
// JSON:      "loops": 2,
// JSON-NEXT: "loops_entered": 1,
// JSON-NEXT: "loops_repeated": 1,
// JSON:      "extra_reads": [],
KERNEL unreached(global const uint *in, global uint *out, uint n) {
  uint sum = 0;
#pragma nounroll
  for (uint i = 0; i < n; ++i)
    sum += in[64 * i + X];
  if (n * n == 0x12345679)
    while (sum % 5)
      sum = in[sum % 256];
  out[X] = sum;
}

// CHECK: one_trip: same {{.*}} of the second build; 1 of 1 loops entered but never repeated{{$}}
KERNEL one_trip(global uint *out) {
  uint tries = 0;
  do
    ++tries;
  while ((tries * tries + GROUP) * tries == 0x55555555);
  out[64 * GROUP + X] = tries;
}

// CHECK: reads_ahead: same {{.*}}; only the second build reads offset 256 of argument 1{{$}}
// JSON:      "extra_reads": [
// JSON-NEXT: {
// JSON-NEXT: "argument": 1,
// JSON-NEXT: "offset": 256,
// JSON-NEXT: "words": 6
KERNEL reads_ahead(global int *out, global const volatile int *in) {
  out[X] = in[X];
  if (WRONG)
    in[X + 1];
}

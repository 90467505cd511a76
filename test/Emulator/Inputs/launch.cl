#define ITEM(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()

kernel void saxpy(float a, global const float *x, global float *y) {
  y[ITEM(x)] += a * x[ITEM(x)];
}

// For a grid of 3,2,2 in groups of 2,1,2.
kernel void place(global int *out) {
  int x = GROUP(x) * 2 + ITEM(x), y = GROUP(y), z = ITEM(z);
  int width = __builtin_amdgcn_grid_size_x();
  out[(z * 2 + y) * 3 + x] = 1000 * width + 100 * z + 10 * y + x;
}

// The global offset and the number of dimensions, in code object version 5 and later.
kernel void hidden(global long *out) {
  constant char *arguments = (constant char *)__builtin_amdgcn_implicitarg_ptr();
  out[0] = *(constant long *)(arguments + 48);
  out[1] = *(constant short *)(arguments + 64);
}

kernel void reverse(global int *values, local int *staged, int2 step) {
  staged[ITEM(x)] = values[ITEM(x)];
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  __builtin_amdgcn_s_barrier();
  values[ITEM(x)] = staged[3 - ITEM(x)] * step.x + step.y;
}

__attribute__((noinline)) static int fibonacci(int n) {
  volatile int table[16] = {0, 1};
  for (int i = 2; i <= n; ++i)
    table[i] = table[i - 1] + table[i - 2];
  return table[n];
}

kernel void call(global int *out) { out[ITEM(x)] = fibonacci(ITEM(x) % 16); }

// One kernel with exactly one hazardous pair, whatever the compiler's version.
struct dim3 {
  unsigned X, Y, Z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((global)) void NAME(float *) {
#ifdef __GFX11__
  asm volatile("v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v4, v6");
#endif
}

struct dim3 {
  unsigned X, Y, Z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long,
                               void *);

// For hiprtc, which declares HIP's names itself.

template <int Count> __device__ float chains(float X, int Steps) {
  float Values[Count];
  for (int I = 0; I < Count; ++I)
    Values[I] = X + I;
  for (int Step = 0; Step < Steps; ++Step)
    for (int I = 0; I < Count; ++I)
      Values[I] = Values[I] * Values[(I + 1) % Count] + X;
  float Sum = 0;
  for (float Value : Values)
    Sum += Value;
  return Sum;
}

extern "C" __global__ void mix(float *Data, int Steps) {
  unsigned Index = blockIdx.x * blockDim.x + threadIdx.x;
  Data[Index] = chains<8>(sinf(Data[Index]), Steps);
}

extern "C" __global__ void tally(const unsigned *Data, unsigned *Bits) {
  atomicOr(Bits, Data[threadIdx.x]);
}

#ifdef WARN
#warning from the front end
#endif
#ifdef BREAK
#error from the front end
#endif

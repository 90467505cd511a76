// The kernels of wmma_sweep.py, which sets the macros.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define VECTOR_OF(type, n) type __attribute__((ext_vector_type(n)))
#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define PASTE(a, b) a##b
#define BUILTIN(name, wave) PASTE(__builtin_amdgcn_wmma_##name##_w, wave)
#define KERNEL kernel __attribute__((reqd_work_group_size(WAVE, 1, 1))) void

#define REGISTERS (256 / WAVE)
typedef VECTOR_OF(float, REGISTERS) Floats;

#if defined(I32)
typedef VECTOR_OF(int, 4) Tile;
typedef int Element;
#define STRIDE 1
#define WMMA(a, b, c) BUILTIN(i32_16x16x16_iu8, WAVE)(1, a, 1, b, c, 0)
#elif defined(F16)
typedef VECTOR_OF(half, 16) Tile;
typedef half Element;
#define STRIDE 2
#define WMMA(a, b, c) BUILTIN(f16_16x16x16_f16, WAVE)(a, b, c, 0)
#else
typedef VECTOR_OF(half, 16) Tile;
typedef float Element;
#define STRIDE 1
#define WMMA BUILTIN(f32_16x16x16_f16, WAVE)
#endif
typedef VECTOR_OF(Element, REGISTERS * STRIDE) Sum;

#ifdef GEMM
KERNEL gemm(global const Tile *restrict A, global const Tile *restrict B,
            global Element *restrict C, int trips) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  Sum c[M][N] = {};
#pragma nounroll
  for (int k = 0; k < trips; ++k)
    FOR(s, K) {
      Tile a[M], b[N];
      FOR(i, M) a[i] = A[((k * K + s) * M + i) * 16 + lane % 16];
      FOR(j, N) b[j] = B[((k * K + s) * N + j) * 16 + lane % 16];
      FOR(i, M) FOR(j, N) c[i][j] = WMMA(a[i], b[j], c[i][j]);
    }
  FOR(i, M) FOR(j, N) FOR(e, REGISTERS)
    C[((i * N + j) * REGISTERS + e) * WAVE + lane] = c[i][j][e * STRIDE];
}
#else
static float otherRow(float x) {
  int bits = __builtin_astype(x, int);
  bits = __builtin_amdgcn_permlanex16(bits, bits, 0x76543210, 0xfedcba98, 1, 0);
  return __builtin_astype(bits, float);
}

KERNEL attention(global const Tile *restrict Q, global const Tile *restrict K,
                 global const Tile *restrict V, global Element *restrict O, int trips) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  Tile q[HEAD];
  FOR(j, HEAD) q[j] = Q[j * 16 + lane % 16];
  Sum o[HEAD] = {};
  float top = -1e30f, total = 0;
#pragma nounroll
  for (int k = 0; k < trips; ++k) {
    Floats s = 0;
    FOR(j, HEAD) s = BUILTIN(f32_16x16x16_f16, WAVE)(K[(k * HEAD + j) * 16 + lane % 16], q[j], s);
    float old = top;
    FOR(e, REGISTERS) top = __builtin_fmaxf(top, s[e]);
    top = __builtin_fmaxf(top, otherRow(top));
    float scale = __builtin_amdgcn_exp2f(old - top);
    total *= scale;
    Tile p;
    // In wave64 a lane has four weights, and makes up four more.
    FOR(e, 8) {
      float weight = __builtin_amdgcn_exp2f(s[e % REGISTERS] - top - e / REGISTERS);
      total += weight;
      float other = otherRow(weight);
      p[2 * e] = lane & 16 ? other : weight;
      p[2 * e + 1] = lane & 16 ? weight : other;
    }
#if defined(VECTOR)
    FOR(j, HEAD) o[j] *= (Element)scale;
#else
#ifdef IF_LARGER
    if (top > old)
#endif
      FOR(j, HEAD) FOR(e, REGISTERS) o[j][e * STRIDE] *= (Element)scale;
#endif
    FOR(j, HEAD) o[j] = WMMA(V[(k * HEAD + j) * 16 + lane % 16], p, o[j]);
  }
  FOR(j, HEAD) FOR(e, REGISTERS)
    O[(j * REGISTERS + e) * WAVE + lane] = o[j][e * STRIDE] * (Element)total;
}
#endif

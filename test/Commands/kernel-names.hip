// Every command takes a kernel's name as the source or a demangler writes it.

// RUN: %stock_hip --offload-arch=gfx1100 --cuda-device-only -S %s -o %t.s
// DEFINE: %{name} =
// DEFINE: %{symbol} =
// DEFINE: %{selects} = tandem report %t.s --kernel=%{name} | grep -c %{symbol} | grep -x 1 && \
// DEFINE:   tandem run %t.s --kernel=%{name} --arg=i32[1] | grep '^%{symbol} ' && \
// DEFINE:   tandem equiv %t.s %t.s --kernel=%{name} | grep '^%{symbol}: same'

// REDEFINE: %{symbol} = _Z5scaleIiLj3EEvPT_
// REDEFINE: %{name} = 'scale<int, 3>'
// RUN: %{selects}
// REDEFINE: %{name} = 'void scale<int,3u>'
// RUN: %{selects}
// REDEFINE: %{name} = 'void scale<int, 3u>(int *)'
// RUN: %{selects}
// REDEFINE: %{name} = _Z5scaleIiLj3EEvPT_
// RUN: %{selects}

// REDEFINE: %{symbol} = _ZN2ns5plainEPi
// REDEFINE: %{name} = ns::plain
// RUN: %{selects}
// REDEFINE: %{name} = plain
// RUN: %{selects}

// A whole name comes before a partial one.
// REDEFINE: %{symbol} = _Z4bothPi
// REDEFINE: %{name} = both
// RUN: %{selects}

// REDEFINE: %{symbol} = _Z4overPKi
// REDEFINE: %{name} = 'over(const int *)'
// RUN: tandem report %t.s --kernel=%{name} | grep %{symbol}

// RUN: %status 2 tandem report %t.s --kernel=scale | FileCheck %s
// RUN: %status 2 tandem run %t.s --kernel=scale | FileCheck %s
// RUN: %status 2 tandem equiv %t.s %t.s --kernel=scale | FileCheck %s
// CHECK:      'scale' is ambiguous
// CHECK-NEXT: void scale<int, 3u>(int*) _Z5scaleIiLj3EEvPT_
// CHECK-NEXT: void scale<float, 4u>(float*) _Z5scaleIfLj4EEvPT_

// report shows all overloads of a whole name.
// RUN: tandem diff %t.s %t.s --kernel='scale<int, 3>' | grep '0 hurt, 1 unchanged'
// RUN: %status 2 tandem diff %t.s %t.s --kernel=lain | grep 'no gfx11 kernel named lain in common'
// RUN: tandem report %t.s --kernel=over | grep '^2 kernels'
// RUN: %status 2 tandem run %t.s --kernel=over | grep ambiguous
// RUN: %status 2 tandem run %t.s --kernel=lain | grep 'no kernel lain; the kernels include ns::plain'

// The symbol also gives the types of the arguments.
// RUN: tandem run %t.s --kernel='scale<float, 4>' --arg=f64[1] 2>&1 | grep 'warning: .* takes float\*, but this is f64'
// RUN: tandem run %t.s --kernel='scale<float, 4>' --arg=f32[1] 2>&1 | not grep warning

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#define KERNEL __attribute__((global)) void

namespace ns {
KERNEL plain(int *p) { *p = 1; }
KERNEL both(int *p) { *p = 1; }
}
KERNEL both(int *p) { *p = 2; }
KERNEL over(const int *p) {}
KERNEL over(float *p) {}
template <class T, unsigned N> KERNEL scale(T *p) { *p = N; }
template KERNEL scale<int, 3>(int *);
template KERNEL scale<float, 4>(float *);

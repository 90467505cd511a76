# A HIP project that uses an installed Tandem. It builds without ROCm, so it
# compiles HIP as C++ with -x hip; tandem_enable works on LANGUAGES HIP too.
cmake_minimum_required(VERSION 3.21)
project(Orbits LANGUAGES CXX)

option(SEPARATE_COMPILATION "Generate the GPU code at link time, with -fgpu-rdc" OFF)
set(KERNEL_OPTIONS "" CACHE STRING "Tandem's options")

add_library(orbits SHARED orbits.hip)
set_source_files_properties(orbits.hip PROPERTIES LANGUAGE CXX)
target_compile_options(orbits PRIVATE -x hip --offload-arch=gfx1100 -nogpuinc -nogpulib -O3)
if(SEPARATE_COMPILATION)
  target_compile_options(orbits PRIVATE -fgpu-rdc)
  target_link_options(orbits PRIVATE -fgpu-rdc --hip-link --offload-arch=gfx1100 -no-hip-rt -O3)
endif()

find_package(Tandem 0.1 REQUIRED)
tandem_enable(orbits OPTIONS ${KERNEL_OPTIONS})

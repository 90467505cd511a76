cmake_minimum_required(VERSION 3.20)
project(Tandem VERSION 0.1.0 LANGUAGES C CXX)

option(TANDEM_BUILD_TESTS "Build the lit and unit tests" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
include(cmake/AddTandem.cmake)

tandem_add_subdirectories(lib)
tandem_add_subdirectories(utils)
if(TANDEM_BUILD_TESTS)
  add_subdirectory(test)
endif()

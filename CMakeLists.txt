cmake_minimum_required(VERSION 3.21)
project(Tandem VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "LLVM plugin and tools for dual issue, wave size and WMMA on AMD gfx11")

option(TANDEM_BUILD_TESTS "Build the lit and unit tests" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_ASSERTIONS "Keep assertions, counters and debug traces" ${TANDEM_BUILD_TESTS})
option(TANDEM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  # The plugin runs inside the compiler, so the parent's flags must not reach it:
  # a debug build would slow every compile, and a sanitizer would stop it loading.
  set(CMAKE_CXX_FLAGS "-O2 -DNDEBUG")
  foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER "${config}" config)
    set(CMAKE_CXX_FLAGS_${config} "")
  endforeach()
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
include(GNUInstallDirs)
include(cmake/AddTandem.cmake)

tandem_add_subdirectories(lib)
tandem_add_subdirectories(utils)
include(cmake/Package.cmake)
if(TANDEM_BUILD_TESTS)
  add_subdirectory(test)
endif()

option(TANDEM_PRECOMPILE_HEADERS "Build faster from scratch, with precompiled LLVM headers" OFF)
if(TANDEM_PRECOMPILE_HEADERS)
  include(cmake/Precompile.cmake)
endif()

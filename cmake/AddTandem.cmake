# Helpers that give every target of the project the same settings.

function(tandem_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS "${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    get_filename_component(directory "${list}" DIRECTORY)
    add_subdirectory("${directory}")
  endforeach()
endfunction()

function(tandem_configure_compiler target)
  target_include_directories(${target} PUBLIC "${Tandem_SOURCE_DIR}/include")
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers -fno-exceptions
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti> $<$<BOOL:${TANDEM_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE $<$<BOOL:${TANDEM_ASSERTIONS}>:-UNDEBUG>)
  # As in LLVM's own build: GCC warns falsely about SmallVector and std::optional.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

function(tandem_configure_target target)
  tandem_configure_compiler(${target})
  target_link_libraries(${target} PUBLIC LLVM)
  # Otherwise CMake pads the path with an empty entry, which means the current folder.
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${LLVM_LIBRARY_DIR}" BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# A library that LLVM loads. It stays loaded, because LLVM keeps its callbacks.
function(tandem_configure_module target)
  target_link_options(${target} PRIVATE LINKER:-z,defs LINKER:-z,nodelete)
  # The expression stops multi-configuration generators from adding a folder.
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${Tandem_BINARY_DIR}/lib>")
endfunction()

# One layer: every source in and below the current folder, and the layers it may use.
function(tandem_add_library name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(Tandem${name} STATIC ${sources})
  target_include_directories(Tandem${name} PRIVATE .)
  tandem_configure_target(Tandem${name})
  list(TRANSFORM ARG_USES PREPEND Tandem)
  target_link_libraries(Tandem${name} PUBLIC ${ARG_USES})
endfunction()

# A GoogleTest program for one layer. It links that layer alone, so a use of a
# layer that was not declared fails to link.
function(tandem_add_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}Tests ${sources})
  tandem_configure_target(${name}Tests)
  target_link_libraries(${name}Tests PUBLIC Tandem${name} GTest::gtest_main)
  set_target_properties(${name}Tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${Tandem_BINARY_DIR}/test/unit")
  add_dependencies(test-depends ${name}Tests)
endfunction()

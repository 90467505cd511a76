# The comgr shim, which `tandem exec` preloads into every process. Its host brings another LLVM and
# often a newer libstdc++, so it links no LLVM, and keeps its copy of libstdc++ to itself.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(TandemComgr MODULE ${sources})
tandem_configure_compiler(TandemComgr)
tandem_configure_module(TandemComgr)
# Interpose.cpp relies on a tail call, whatever the build type.
target_compile_options(TandemComgr PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_options(TandemComgr PRIVATE -static-libstdc++ -static-libgcc -fno-sanitize=all
  LINKER:--gc-sections "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map")
target_link_libraries(TandemComgr PRIVATE ${CMAKE_DL_LIBS})

# It has a folder to itself, because that folder may go on LD_LIBRARY_PATH.
set_target_properties(TandemComgr PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "$<1:${Tandem_BINARY_DIR}/lib/tandem/preload>")
if(TANDEM_INSTALL)
  install(TARGETS TandemComgr DESTINATION "${CMAKE_INSTALL_LIBDIR}/tandem/preload")
endif()

# What other projects use: through FetchContent, an install, a Debian package or an archive.

# The build tree has the layout of an install, with only the header that kernels include.
file(GLOB kernel_headers CONFIGURE_DEPENDS "${Tandem_SOURCE_DIR}/include/tandem/*.h")
file(MAKE_DIRECTORY "${Tandem_BINARY_DIR}/include/tandem")
foreach(header IN LISTS kernel_headers)
  configure_file("${header}" "${Tandem_BINARY_DIR}/include/tandem/" COPYONLY)
endforeach()

include(cmake/TandemEnable.cmake)
_tandem_locate("${Tandem_BINARY_DIR}/lib" "${Tandem_BINARY_DIR}/include" ${LLVM_VERSION_MAJOR})
# With Ninja, compiling waits for a custom target, but not for a library.
add_custom_target(TandemPluginBuilt)
add_dependencies(TandemPluginBuilt Tandem)
add_executable(Tandem::tandem ALIAS tandem)
add_library(Tandem::plugin ALIAS Tandem)

if(NOT TANDEM_INSTALL)
  return()
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Tandem")
include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/TandemConfig.cmake.in package/TandemConfig.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/TandemConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(TARGETS Tandem TandemCore DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(TARGETS tandem)
install(FILES ${kernel_headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/tandem")
install(FILES cmake/TandemEnable.cmake
  "${Tandem_BINARY_DIR}/package/TandemConfig.cmake"
  "${Tandem_BINARY_DIR}/package/TandemConfigVersion.cmake"
  DESTINATION "${package_dir}")
set(doc_dir "${CMAKE_INSTALL_DATAROOTDIR}/doc/tandem")
install(FILES README.md LICENSE DESTINATION "${doc_dir}" OPTIONAL)
install(DIRECTORY docs DESTINATION "${doc_dir}" OPTIONAL)

set(CPACK_GENERATOR DEB TZST)
set(CPACK_PACKAGE_NAME tandem)
set(CPACK_PACKAGE_CONTACT "The Tandem project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A plugin for clang, llc and lld, and the tandem command, which checks, costs\nand runs gfx11 code without a GPU.")
# dpkg-shlibdeps overlooks a library that is found through a run path.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6, libstdc++6, libllvm${LLVM_VERSION_MAJOR} (>= 1:${LLVM_PACKAGE_VERSION}~)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "clang-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}, llvm-${LLVM_VERSION_MAJOR}")

# The archive adds the LLVM that it needs, where the program's run path looks for it.
get_directory_property(own_llvm DIRECTORY utils/tandem DEFINITION own_llvm)
set(CPACK_TANDEM_OWN_LLVM "${CMAKE_INSTALL_LIBDIR}/${own_llvm}")
set(CPACK_TANDEM_LINKER "${LLVM_TOOLS_BINARY_DIR}/ld.lld")
set(CPACK_PRE_BUILD_SCRIPTS "${Tandem_SOURCE_DIR}/cmake/BundleLlvm.cmake")
set(CPACK_SYSTEM_NAME "linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)

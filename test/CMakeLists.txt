find_package(GTest REQUIRED)
find_program(TANDEM_LIT lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)

add_custom_target(test-depends)
add_dependencies(test-depends Tandem tandem)
tandem_add_subdirectories(unit)

add_custom_target(check
  COMMAND "${TANDEM_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/unit"
  USES_TERMINAL)
add_dependencies(check test-depends)

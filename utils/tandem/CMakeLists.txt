# The report's page goes into the program as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Report.html)
file(READ Report.html page)
file(CONFIGURE OUTPUT ReportPage.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

# `tandem flags` looks for the plugin and the header relative to the program.
file(RELATIVE_PATH installed_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH installed_include
  "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set_property(SOURCE Flags.cpp PROPERTY COMPILE_DEFINITIONS
  TANDEM_INSTALLED_LIB="${installed_lib}" TANDEM_INSTALLED_INCLUDE="${installed_include}")
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS TANDEM_VERSION="${Tandem_VERSION}")
set_property(SOURCE ReportFormats.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tandem ${sources})
tandem_configure_target(tandem)
target_link_libraries(tandem PRIVATE TandemSupport TandemAnalysis TandemEquiv)
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${Tandem_BINARY_DIR}/bin>")

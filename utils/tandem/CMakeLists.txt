# Each page goes into the program as one string, with the shared style and script inside.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  Page.css Page.js Diff.html Report.html)
file(READ Page.css style)
file(READ Page.js script)
foreach(name Diff Report)
  file(READ ${name}.html page)
  string(REPLACE [[<link rel="stylesheet" href="Page.css">]] "<style>\n${style}</style>"
    page "${page}")
  string(REPLACE [[<script src="Page.js">]] "<script>\n${script}" page "${page}")
  file(CONFIGURE OUTPUT ${name}Page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
endforeach()

# The program looks for the plugin and the header relative to itself.
file(RELATIVE_PATH installed_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH installed_include
  "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set_property(SOURCE Installation.cpp PROPERTY COMPILE_DEFINITIONS
  TANDEM_INSTALLED_LIB="${installed_lib}" TANDEM_INSTALLED_INCLUDE="${installed_include}")
set_property(SOURCE Main.cpp Bench.cpp HookFlags.cpp PROPERTY COMPILE_DEFINITIONS
  TANDEM_VERSION="${Tandem_VERSION}")
# The archive carries an LLVM of its own, in this folder among the libraries.
set(own_llvm tandem/llvm)
set_property(SOURCE Compile.cpp PROPERTY COMPILE_DEFINITIONS
  TANDEM_OWN_LLVM="${own_llvm}" TANDEM_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
set_property(SOURCE Page.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tandem ${sources})
tandem_configure_target(tandem)
target_link_libraries(tandem PRIVATE TandemSupport TandemAnalysis TandemBackend TandemEquiv
  TandemLauncher)
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${Tandem_BINARY_DIR}/bin>")
set_target_properties(tandem PROPERTIES
  INSTALL_RPATH "$ORIGIN/${installed_lib}/${own_llvm}/lib;${LLVM_LIBRARY_DIR}")
# Only the older kind of run path also serves the libraries that LLVM's libraries need.
target_link_options(tandem PRIVATE LINKER:--disable-new-dtags)
add_dependencies(tandem Tandem TandemComgr)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(Tandem MODULE ${sources})
tandem_configure_target(Tandem)
target_compile_definitions(Tandem PRIVATE TANDEM_VERSION="${Tandem_VERSION}")
target_link_libraries(Tandem PRIVATE TandemSupport
  $<TARGET_NAME_IF_EXISTS:TandemCodeGen> $<TARGET_NAME_IF_EXISTS:TandemTransforms>)
target_link_options(Tandem PRIVATE LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(Tandem PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${Tandem_BINARY_DIR}/lib")

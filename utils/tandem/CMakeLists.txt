file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tandem ${sources})
tandem_configure_target(tandem)
target_compile_definitions(tandem PRIVATE TANDEM_VERSION="${Tandem_VERSION}")
target_link_libraries(tandem PRIVATE TandemObject
  $<TARGET_NAME_IF_EXISTS:TandemModel>
  $<TARGET_NAME_IF_EXISTS:TandemAnalysis>
  $<TARGET_NAME_IF_EXISTS:TandemEmulator>)
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${Tandem_BINARY_DIR}/bin")

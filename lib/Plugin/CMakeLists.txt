file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(TandemCore MODULE ${sources})
tandem_configure_target(TandemCore)
target_compile_definitions(TandemCore PRIVATE TANDEM_VERSION="${Tandem_VERSION}")
target_link_libraries(TandemCore PRIVATE TandemAnnotations TandemCodeGen TandemCostRemarks
  TandemMemory TandemRepair TandemRewrite TandemSearch TandemWaveSize TandemWmmaIR TandemWmmaMachine)
tandem_configure_module(TandemCore)

add_library(Tandem MODULE Loader.cpp)
tandem_configure_compiler(Tandem)
target_compile_definitions(Tandem PRIVATE
  LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1
  TANDEM_CORE="$<TARGET_FILE_NAME:TandemCore>"
  TANDEM_LLVM_LIBRARY="$<TARGET_SONAME_FILE_NAME:LLVM>")
target_link_libraries(Tandem PRIVATE ${CMAKE_DL_LIBS})
tandem_configure_module(Tandem)
add_dependencies(Tandem TandemCore)

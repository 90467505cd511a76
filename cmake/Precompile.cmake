# TANDEM_PRECOMPILE_HEADERS: parse LLVM's headers twice in all, and not once per source.
# It hides missing includes, so CI lints without it.

function(tandem_add_header_set name)
  set(source "${Tandem_BINARY_DIR}/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${name} OBJECT "${source}")
  tandem_configure_target(${name})
  list(TRANSFORM ARGN REPLACE ".+" "<llvm/\\0.h>")
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

function(tandem_reuse_header_sets directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if(NOT LLVM IN_LIST libraries OR target MATCHES "Headers$")
      continue()
    endif()
    # The other layers reuse names that LLVM's IR has, such as Instruction.
    if(directory MATCHES "/(${compiler_layers})$")
      target_precompile_headers(${target} REUSE_FROM TandemCompilerHeaders)
    else()
      target_precompile_headers(${target} REUSE_FROM TandemSupportHeaders)
    endif()
    # Programs would get -fPIE, which a header built with -fPIC does not serve.
    target_compile_options(${target} PRIVATE -fPIC)
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    tandem_reuse_header_sets("${child}")
  endforeach()
endfunction()

string(JOIN | compiler_layers Annotations CodeGen CostRemarks Memory Plugin Repair Rewrite Search
  Target Trial Validate WaveSize Wmma/IR Wmma/Machine)
set(support ADT/APFloat ADT/DenseSet ADT/MapVector ADT/STLExtras ADT/SetVector ADT/StringExtras
  ADT/StringMap Support/CommandLine Support/Error Support/FormatVariadic Support/JSON)
tandem_add_header_set(TandemSupportHeaders ${support})
tandem_add_header_set(TandemCompilerHeaders ${support}
  Analysis/OptimizationRemarkEmitter CodeGen/MachineFunctionPass CodeGen/MachineLoopInfo
  CodeGen/MachineRegisterInfo CodeGen/TargetInstrInfo CodeGen/TargetSubtargetInfo IR/IRBuilder
  IR/Module IR/PatternMatch Analysis/ValueTracking Target/TargetMachine)
tandem_reuse_header_sets("${Tandem_SOURCE_DIR}")

# tandem_enable(TARGET [OPTIONS option...])
#
# Compiles and links the HIP or OpenCL code of TARGET with Tandem. `tandem flags`
# prints the same flags.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Global properties, because FetchContent reads this file in a scope of its own.
function(_tandem_locate lib_dir include_dir llvm_major)
  set_property(GLOBAL PROPERTY TANDEM_LIB_DIR "${lib_dir}")
  set_property(GLOBAL PROPERTY TANDEM_INCLUDE_DIR "${include_dir}")
  set_property(GLOBAL PROPERTY TANDEM_LLVM_MAJOR "${llvm_major}")
endfunction()

# The enabled languages whose compiler can load the plugin.
function(_tandem_languages result)
  get_property(major GLOBAL PROPERTY TANDEM_LLVM_MAJOR)
  set(usable "")
  set(found "")
  foreach(language IN ITEMS C CXX HIP)
    if(NOT CMAKE_${language}_COMPILER_ID)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    string(APPEND found "\n  ${language}: ${compiler}")
    if(compiler MATCHES "^Clang ${major}\\.")
      list(APPEND usable ${language})
    elseif(language STREQUAL "HIP")
      # Another compiler would build the kernels, silently without Tandem.
      set(usable "")
    endif()
  endforeach()
  if(NOT usable)
    message(FATAL_ERROR "tandem_enable: Tandem needs Clang ${major} for the GPU code. Set "
      "CMAKE_CXX_COMPILER or CMAKE_HIP_COMPILER to clang++-${major}. The compilers are:${found}")
  endif()
  set(${result} "${usable}" PARENT_SCOPE)
endfunction()

# One item for target_*_options, which would otherwise drop repeated flags. The
# driver is told not to warn, because each build mode uses only some of them.
function(_tandem_group result)
  list(JOIN ARGN "\" \"" flags)
  string(REPLACE "," "$<COMMA>" flags "${flags}")
  set(${result} "SHELL:--start-no-unused-arguments \"${flags}\" --end-no-unused-arguments"
    PARENT_SCOPE)
endfunction()

# A new build of the plugin recompiles what it compiled.
function(_tandem_depend target plugin)
  if(TARGET TandemPluginBuilt)
    add_dependencies(${target} TandemPluginBuilt)
  endif()
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    if(source AND NOT source MATCHES "\\$<")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${source_dir}")
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
        APPEND PROPERTY OBJECT_DEPENDS "${plugin}")
    endif()
  endforeach()
endfunction()

function(tandem_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" OPTIONS)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "tandem_enable: there is no target '${target}'")
  elseif(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tandem_enable: write OPTIONS before '${ARG_UNPARSED_ARGUMENTS}'")
  endif()
  get_property(lib_dir GLOBAL PROPERTY TANDEM_LIB_DIR)
  get_property(include_dir GLOBAL PROPERTY TANDEM_INCLUDE_DIR)
  _tandem_languages(languages)

  set(plugin "${lib_dir}/libTandem.so")
  set(compile "-fpass-plugin=${plugin}")
  set(lld "-mllvm=-load=${plugin}")
  if(NOT "${ARG_OPTIONS}" STREQUAL "")
    list(JOIN ARG_OPTIONS "," options)
    list(APPEND compile -Xclang -mllvm -Xclang "-tandem=${options}")
    list(APPEND lld "-mllvm=-tandem=${options}")
  endif()

  # With -fgpu-rdc and LTO, lld generates the code, in the link of whatever
  # uses a static library.
  get_target_property(type ${target} TYPE)
  set(link_scope PRIVATE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set(link_scope INTERFACE)
  endif()

  foreach(language IN LISTS languages)
    set(prefix -Xoffload-linker)
    if(CMAKE_${language}_COMPILER_TARGET MATCHES "^amdgcn")
      set(prefix -Xlinker)
    endif()
    list(TRANSFORM lld PREPEND "${prefix};" OUTPUT_VARIABLE link)
    _tandem_group(compile_flags ${compile} ${link})
    _tandem_group(link_flags ${link})
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${compile_flags}>")
    target_link_options(${target} ${link_scope}
      "$<BUILD_INTERFACE:$<$<LINK_LANGUAGE:${language}>:${link_flags}>>")
  endforeach()
  target_include_directories(${target} PRIVATE "${include_dir}")
  _tandem_depend(${target} "${lib_dir}/libTandemCore.so")
endfunction()

cmake_policy(POP)

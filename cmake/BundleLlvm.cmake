# CPack runs this on the staged files. It adds LLVM's linker to the archive, with the libraries
# that it needs, LLVM's among them, and their licences.
cmake_policy(VERSION 3.21)
if(CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(destination "${CPACK_TEMPORARY_DIRECTORY}/${CPACK_TANDEM_OWN_LLVM}")
file(MAKE_DIRECTORY "${destination}/bin" "${destination}/lib" "${destination}/licenses")
file(REAL_PATH "${CPACK_TANDEM_LINKER}" linker)

# The C and C++ run-time libraries must be the machine's own.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${linker}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

# Copies a file, and the copyright file of its Debian package with the licences that it refers to.
function(bundle source copy)
  file(REAL_PATH "${source}" source)
  file(COPY_FILE "${source}" "${destination}/${copy}")
  # dpkg knows some files by /lib and others by /usr/lib.
  string(REGEX REPLACE "^/usr" "*" pattern "${source}")
  execute_process(COMMAND dpkg-query --search "${pattern}" OUTPUT_VARIABLE owner)
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  set(copyright "/usr/share/doc/${package}/copyright")
  if(NOT EXISTS "${copyright}")
    message(FATAL_ERROR "The archive needs the licence of ${source}, from its Debian package")
  endif()
  file(READ "${copyright}" text)
  file(WRITE "${destination}/licenses/${package}" "${text}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" licenses "${text}")
  foreach(license IN LISTS licenses)
    if(EXISTS "${license}")
      cmake_path(GET license FILENAME name)
      file(COPY_FILE "${license}" "${destination}/licenses/${name}")
    endif()
  endforeach()
endfunction()

bundle("${linker}" bin/ld.lld)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  bundle("${library}" "lib/${name}")
endforeach()

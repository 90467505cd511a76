# The folder that `tandem exec` puts on PYTHONPATH. The build tree has the layout of an install.
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  sitecustomize.py tandem/*.py tandem/py.typed _tandem_hooks/*.py)
foreach(file IN LISTS files)
  configure_file("${file}" "${Tandem_BINARY_DIR}/lib/tandem/python/${file}" COPYONLY)
  if(TANDEM_INSTALL)
    get_filename_component(folder "${file}" DIRECTORY)
    install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/tandem/python/${folder}")
  endif()
endforeach()

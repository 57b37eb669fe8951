# Source files are found by folder, so that adding one needs no edit here.
function(bandwise_glob result)
  if(CMAKE_VERSION VERSION_LESS 3.12)
    file(GLOB_RECURSE found ${ARGN})
  else()
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  endif()
  list(SORT found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Builds the current folder's sources as lib/bandwise/NAME.so, which the library opens on demand.
function(bandwise_module name)
  bandwise_glob(sources *.c)
  add_library(${name}_module MODULE ${sources} ${PROJECT_SOURCE_DIR}/host/error.c
                                    ${PROJECT_SOURCE_DIR}/host/loader.c)
  target_include_directories(${name}_module PRIVATE ${PROJECT_SOURCE_DIR}
                                                    ${PROJECT_SOURCE_DIR}/src/include)
  target_compile_definitions(${name}_module PRIVATE BW_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name}_module PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
  set_target_properties(${name}_module PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bandwise)
  install(TARGETS ${name}_module DESTINATION ${CMAKE_INSTALL_LIBDIR}/bandwise COMPONENT runtime)
endfunction()

# Writes NAME.c in the build folder, which defines a file of the source tree as the C string NAME.
function(bandwise_embed_text name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name}.c CONTENT "const char ${name}[] = {${bytes}0};")
endfunction()

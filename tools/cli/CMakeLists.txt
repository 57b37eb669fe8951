bandwise_glob(command_sources *.c)
add_executable(bandwise_command ${command_sources})
set_target_properties(bandwise_command PROPERTIES OUTPUT_NAME bandwise)
target_link_libraries(bandwise_command PRIVATE bandwise PkgConfig::JANSSON m)

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(bandwise_command PROPERTIES INSTALL_RPATH $ORIGIN/${libraries})
install(TARGETS bandwise_command DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT runtime)

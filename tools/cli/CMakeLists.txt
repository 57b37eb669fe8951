# What the commands share is compiled apart, so that tests can link it.
bandwise_glob(shared_sources *.c)
list(FILTER shared_sources EXCLUDE REGEX "/cli/(commands/.*|main\\.c)$")
add_library(command_parts OBJECT ${shared_sources})
target_include_directories(command_parts PRIVATE ${PROJECT_SOURCE_DIR}/src/include
                                                 ${JANSSON_INCLUDE_DIRS})

bandwise_glob(command_sources commands/*.c)
add_executable(bandwise_command main.c ${command_sources} $<TARGET_OBJECTS:command_parts>)
set_target_properties(bandwise_command PROPERTIES OUTPUT_NAME bandwise)
target_include_directories(bandwise_command PRIVATE .)
target_link_libraries(bandwise_command PRIVATE bandwise PkgConfig::JANSSON m)

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(bandwise_command PROPERTIES INSTALL_RPATH $ORIGIN/${libraries})
install(TARGETS bandwise_command DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT runtime)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME bandwise COMPONENT manual)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Building without man pages: the command writes them, so it needs an emulator")
else()
  set(pages ${PROJECT_BINARY_DIR}/man/man1)
  add_custom_command(OUTPUT ${pages}/bandwise.1 DEPENDS bandwise_command write_manual.sh VERBATIM
                     COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/write_manual.sh ${pages}
                             ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:bandwise_command>)
  add_custom_target(man_pages ALL DEPENDS ${pages}/bandwise.1)
  install(DIRECTORY ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR} COMPONENT manual)
endif()

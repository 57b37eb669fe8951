# What the Python package needs beside an install, whose prefix is the package's own folder. pip
# drives this through pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

# A wheel can't hold links, so the library has one name, which is the one that the command asks for.
set_target_properties(bandwise PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})

add_library(relay MODULE relay.c)
target_include_directories(relay PRIVATE ${PROJECT_SOURCE_DIR}/src/include)
set_target_properties(relay PROPERTIES PREFIX "")

bandwise_glob(headers ${PROJECT_SOURCE_DIR}/src/include/*.h)
set(declarations ${CMAKE_CURRENT_BINARY_DIR}/_declarations.py)
add_custom_command(OUTPUT ${declarations} DEPENDS declare.py relay.h ${headers} VERBATIM
                   COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py
                           ${CMAKE_C_COMPILER} $<TARGET_SONAME_FILE_NAME:bandwise> ${declarations})
add_custom_target(python_declarations ALL DEPENDS ${declarations})

install(TARGETS relay DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT python)
install(FILES ${declarations} DESTINATION . COMPONENT python)
install(FILES _bandwise_command.py DESTINATION .. COMPONENT python)

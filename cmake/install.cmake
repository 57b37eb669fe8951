# What is installed, in the components runtime, models, development and manual. The command and the
# modules have their rules beside their targets. Each file finds the others by a relative path, so
# an install can be moved.
include(CMakePackageConfigHelpers)

set(summary "Classifies hyperspectral images on OpenCL and CUDA devices")
set(data_folder ${CMAKE_INSTALL_DATADIR}/bandwise)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bandwise)

install(TARGETS bandwise EXPORT bandwise-targets
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime NAMELINK_SKIP
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# The library holds the face cascade, whose licence must go wherever it does.
install(FILES NOTICES.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)
install(FILES models/faces/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.opencv
        COMPONENT runtime)

install(DIRECTORY models DESTINATION ${data_folder} COMPONENT models)
install(DIRECTORY docs DESTINATION ${data_folder} COMPONENT manual)
install(FILES README.md NOTICES.md DESTINATION ${data_folder} COMPONENT manual)

install(TARGETS bandwise
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT development NAMELINK_ONLY)
install(DIRECTORY src/include/bandwise DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        COMPONENT development)
install(DIRECTORY tools/examples DESTINATION ${data_folder} COMPONENT development)

write_basic_package_version_file(${PROJECT_BINARY_DIR}/bandwise-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(EXPORT bandwise-targets NAMESPACE bandwise:: DESTINATION ${package_folder}
        COMPONENT development)
install(FILES cmake/bandwise-config.cmake ${PROJECT_BINARY_DIR}/bandwise-config-version.cmake
        DESTINATION ${package_folder} COMPONENT development)

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
                                         ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE /$ "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
file(RELATIVE_PATH libraries_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH headers_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH data_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_DATADIR}/bandwise)
configure_file(cmake/bandwise.pc.in bandwise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bandwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

# find_package(bandwise) gives the target bandwise::bandwise.
# The real path matters where /lib is a link to /usr/lib, since there is no /include beside it.
get_filename_component(_bandwise_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_bandwise_folder}/bandwise-targets.cmake")
unset(_bandwise_folder)

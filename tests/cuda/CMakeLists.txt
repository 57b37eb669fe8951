# The stand-in is never installed. It has NVIDIA's names only in two folders of its own, which
# nothing but these tests' library path leads to.
set(driver ${CMAKE_CURRENT_BINARY_DIR}/driver)
set(toolkit ${CMAKE_CURRENT_BINARY_DIR}/toolkit)
set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/stand_in/compile.sh)

bandwise_glob(sources stand_in/*.c)
add_library(cuda_stand_in MODULE ${sources})
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cuda_stand_in PRIVATE STAND_IN_SCRIPT="${script}"
                                                 STAND_IN_PROGRAMS="${programs}")
target_link_libraries(cuda_stand_in PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(cuda_stand_in PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                      LINK_DEPENDS "${script};${CMAKE_CURRENT_SOURCE_DIR}/stand_in/builtins.hpp")
add_custom_command(TARGET cuda_stand_in POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E remove_directory ${programs})
file(MAKE_DIRECTORY ${driver} ${toolkit})
foreach(name ${driver}/libcuda.so.1 ${toolkit}/libnvrtc.so.10.2 ${toolkit}/libcublas.so.10)
  execute_process(COMMAND ${CMAKE_COMMAND} -E create_symlink ../libcuda_stand_in.so ${name})
endforeach()
set(simulated env LD_LIBRARY_PATH=${driver}:${toolkit})

foreach(subject device transfers launches toolkit)
  add_executable(test_cuda_${subject} ${subject}.c support.c)
  target_link_libraries(test_cuda_${subject} PRIVATE io_support)
endforeach()
foreach(subject device transfers launches)
  bandwise_test(cuda_${subject} ${simulated} $<TARGET_FILE:test_cuda_${subject}>)
endforeach()
bandwise_test(cuda_ops ${simulated} $<TARGET_FILE:test_ops> --device cuda --tiny)
bandwise_test(cuda_chains ${simulated} bash ${CMAKE_CURRENT_SOURCE_DIR}/chains.sh
              $<TARGET_FILE:bandwise_command>)

# The stand-in's driver with a real NVRTC.
bandwise_nvrtc_tests(cuda_toolkit ${driver} $<TARGET_FILE:test_cuda_toolkit>)

bandwise_test(cuda_headers bash ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${CMAKE_C_COMPILER})

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# The loader looks for modules beside the code that holds it, which here is each test program.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
execute_process(COMMAND ${CMAKE_COMMAND} -E create_symlink ../../lib/bandwise
                        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bandwise)

# Registers a command as a test. Exit status 77 reports it as skipped. Kernel caches stay inside
# the build folder, and the user's tuning file is neither read nor written.
function(bandwise_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache BANDWISE_TUNING=)
  if(BANDWISE_SANITIZE)
    list(APPEND environment
         LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/faults/sanitized/leaks.txt)
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                                          ENVIRONMENT "${environment}")
endfunction()

# Builds a cmocka program from its sources and registers it. It finds files of the source tree with
# source_file.h.
function(bandwise_test_program name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE bandwise_internals PkgConfig::CMOCKA)
  target_compile_definitions(test_${name} PRIVATE BW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  bandwise_test(${name} test_${name})
endfunction()

# In a build with this sanitizer, tools/test_faults.sh builds the target and runs the tests named
# after it.
add_custom_target(sanitized)
if(TARGET opencl_module)
  add_dependencies(sanitized opencl_module)
endif()
function(bandwise_sanitized sanitizer target)
  if(BANDWISE_SANITIZE STREQUAL sanitizer)
    add_dependencies(sanitized ${target})
    set_tests_properties(${ARGN} PROPERTIES LABELS sanitized)
  endif()
endfunction()

# Registers a command once for each release of NVRTC, with its major version and an architecture as
# the last arguments. A release is found in the toolkit, or where tools/toolchains.sh puts it.
# NVRTC 10.2 for x86 lacks the TX1's architecture, so it takes the one before.
function(bandwise_nvrtc_tests name library_path)
  foreach(target "10;52" "12;53" "13;90")
    list(GET target 0 major)
    set(own ${PROJECT_BINARY_DIR}/toolchains/nvrtc-${major}/lib)
    bandwise_test(${name}_nvrtc_${major}
                  env LD_LIBRARY_PATH=${library_path}:${own}:/usr/local/cuda/lib64 ${ARGN} ${target})
  endforeach()
endfunction()

bandwise_glob(suites */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# These need clang's sanitizers. Other builds have the targets only for the linter.
add_library(fault_jobs STATIC EXCLUDE_FROM_ALL jobs.c inputs.c scene_jobs.c other_jobs.c file_jobs.c
            module_jobs.c measuring_jobs.c ranks.c)
target_compile_definitions(fault_jobs PRIVATE BW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fault_jobs PUBLIC fixtures report_machines)

add_library(fault_injector OBJECT EXCLUDE_FROM_ALL faults.c backend.c clock.c)
target_include_directories(fault_injector PRIVATE ${PROJECT_SOURCE_DIR}
                                                  ${PROJECT_SOURCE_DIR}/src/include)
foreach(function pthread_create pthread_join pthread_timedjoin_np bw_module_load json_loads
                 clock_gettime)
  list(APPEND wrapped -Wl,--wrap=${function})
endforeach()

# Its own allocation goes straight to ASan, and never fails.
set(gnuplot ../../fuzz/gnuplot_stand_in.c)
set_source_files_properties(${gnuplot} PROPERTIES COMPILE_DEFINITIONS calloc=__interceptor_calloc)

add_executable(test_faults EXCLUDE_FROM_ALL inject.c planted.c ${gnuplot}
               $<TARGET_OBJECTS:fault_injector>)
add_executable(test_frames EXCLUDE_FROM_ALL frames.c $<TARGET_OBJECTS:fault_injector>)
add_executable(test_threads EXCLUDE_FROM_ALL threads.c)
target_link_libraries(test_faults PRIVATE fault_jobs io_support ${wrapped}
                      -Wl,--wrap=posix_spawnp,--wrap=posix_spawn_file_actions_adddup2,--wrap=waitpid)
target_link_libraries(test_frames PRIVATE fault_jobs ${wrapped})
target_link_libraries(test_threads PRIVATE fault_jobs)
# ASan looks for C++'s runtime only as it starts, and GDAL throws exceptions.
target_link_libraries(test_faults PRIVATE -Wl,--no-as-needed -l:libstdc++.so.6)
foreach(module gdal matlab)
  if(TARGET ${module}_module)
    add_dependencies(test_faults ${module}_module)
  endif()
endforeach()

if(BANDWISE_SANITIZE STREQUAL address AND TARGET opencl_module)
  bandwise_test(faults_frames env BANDWISE_SOLO=1 $<TARGET_FILE:test_frames> 10000)
  bandwise_sanitized(address test_frames faults_frames)
  foreach(part 1 2 3)
    bandwise_test(faults_injected_${part} test_faults --part ${part}/3)
    bandwise_sanitized(address test_faults faults_injected_${part})
  endforeach()
  foreach(planted "leaked_memory;LeakSanitizer.*bw_raster_create" "leaked_buffer;it leaked a buffer"
                  "ignored_memory;a wrong result" "ignored_device;it ignored the device")
    list(GET planted 0 mistake)
    list(GET planted 1 verdict)
    bandwise_test(faults_catches_${mistake} test_faults ${mistake})
    bandwise_sanitized(address test_faults faults_catches_${mistake})
    set_tests_properties(faults_catches_${mistake} PROPERTIES PASS_REGULAR_EXPRESSION ${verdict})
  endforeach()
elseif(BANDWISE_SANITIZE STREQUAL thread AND TARGET opencl_module)
  bandwise_test(faults_threads env BANDWISE_SOLO=1 $<TARGET_FILE:test_threads>)
  bandwise_sanitized(thread test_threads faults_threads)
endif()

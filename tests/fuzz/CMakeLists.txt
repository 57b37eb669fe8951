# No modules lie beside these programs, so no input reaches GDAL or matio.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(BANDWISE_SANITIZE STREQUAL address AND CMAKE_C_COMPILER_ID MATCHES Clang)
  set(has_libfuzzer ON)
  add_library(fuzz_entry OBJECT libfuzzer.c mutate.c)
else()
  add_library(fuzz_entry OBJECT replay.c)
endif()
target_include_directories(fuzz_entry PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/include
                                              ${CMOCKA_INCLUDE_DIRS})

add_library(fuzz_harness STATIC harness.c use_dataset.c use_model.c use_raster.c)
target_link_libraries(fuzz_harness PUBLIC io_support)
add_custom_target(fuzzers)

# `runs` is the length of the short run, which takes a few seconds.
function(bandwise_fuzz_target name runs)
  add_executable(fuzz_${name} targets/${name}.c $<TARGET_OBJECTS:fuzz_entry> ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  add_dependencies(fuzzers fuzz_${name})
  if(has_libfuzzer)
    target_link_libraries(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    # Comparisons are not learnt from, since those of addresses differ from run to run.
    bandwise_test(fuzz_${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:fuzz_${name}>
                  -seed=1 -runs=${runs} -use_cmp=0 -reload=0)
    bandwise_sanitized(address fuzz_${name} fuzz_${name})
  else()
    bandwise_glob(seeds seeds/${name}/*)
    bandwise_test(fuzz_${name} fuzz_${name} ${seeds})
  endif()
endfunction()

bandwise_fuzz_target(cascades 25000)
bandwise_fuzz_target(envi 15000)
bandwise_fuzz_target(libsvm 25000)
bandwise_fuzz_target(npy 25000)
bandwise_fuzz_target(options 15000 $<TARGET_OBJECTS:command_parts>)
bandwise_fuzz_target(results 6000 gnuplot_stand_in.c)
bandwise_fuzz_target(safetensors 15000)
bandwise_fuzz_target(tables 25000)
target_link_libraries(fuzz_options PRIVATE -Wl,--wrap=exit_with_usage_error,--wrap=conclude)
target_link_libraries(fuzz_results PRIVATE tune_toy
                      -Wl,--wrap=posix_spawnp,--wrap=posix_spawn_file_actions_adddup2,--wrap=waitpid)

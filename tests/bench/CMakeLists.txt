foreach(subject file machine runs)
  bandwise_test_program(bench_${subject} ${subject}.c)
  target_link_libraries(test_bench_${subject} PRIVATE io_support)
endforeach()

add_library(bench_nvml MODULE nvml.c)
add_dependencies(test_bench_machine bench_nvml)
target_compile_definitions(test_bench_machine PRIVATE NVML_STAND_IN="$<TARGET_FILE:bench_nvml>")

bandwise_test(bench_command bash ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
              $<TARGET_FILE:bandwise_command>)

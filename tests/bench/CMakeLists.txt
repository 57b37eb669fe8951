foreach(subject file machine runs)
  bandwise_test_program(bench_${subject} ${subject}.c)
  target_link_libraries(test_bench_${subject} PRIVATE io_support)
endforeach()

add_dependencies(test_bench_machine nvml_stand_in)

bandwise_test(bench_command bash ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
              $<TARGET_FILE:bandwise_command>)

add_library(report_machines STATIC machines.c)
target_link_libraries(report_machines PUBLIC bandwise_internals)

add_executable(write_machines write_machines.c)
target_link_libraries(write_machines PRIVATE report_machines)

foreach(subject fit layout pages)
  bandwise_test_program(report_${subject} ${subject}.c)
endforeach()
target_link_libraries(test_report_pages PRIVATE report_machines io_support)

bandwise_test(report_command bash ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
              $<TARGET_FILE:bandwise_command> $<TARGET_FILE:write_machines>)

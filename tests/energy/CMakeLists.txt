add_library(nvml_stand_in MODULE nvml_stand_in.c)
target_include_directories(nvml_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(nvml_stand_in PROPERTIES C_VISIBILITY_PRESET default
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(energy_rig STATIC machines.c rig.c)
target_link_libraries(energy_rig PUBLIC io_support)
target_compile_definitions(energy_rig PRIVATE NVML_STAND_IN="$<TARGET_FILE:nvml_stand_in>")
add_dependencies(energy_rig nvml_stand_in)

foreach(subject faults loads meter regions)
  bandwise_test_program(energy_${subject} ${subject}.c)
  target_link_libraries(test_energy_${subject} PRIVATE energy_rig)
endforeach()

bandwise_test(energy_commands bash ${CMAKE_CURRENT_SOURCE_DIR}/commands.sh
              $<TARGET_FILE:bandwise_command>)

# A benchmark, and so no test.
add_executable(energy_overhead overhead.c)
target_link_libraries(energy_overhead PRIVATE energy_rig)

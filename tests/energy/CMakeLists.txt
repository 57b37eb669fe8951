add_library(nvml_stand_in MODULE nvml_stand_in.c)
set_target_properties(nvml_stand_in PROPERTIES C_VISIBILITY_PRESET default
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_library(energy_rig STATIC machines.c rig.c)
target_link_libraries(energy_rig PUBLIC io_support)
add_dependencies(energy_rig nvml_stand_in)

foreach(subject faults loads meter regions)
  bandwise_test_program(energy_${subject} ${subject}.c)
  target_link_libraries(test_energy_${subject} PRIVATE energy_rig)
endforeach()

foreach(subject commands terminal)
  bandwise_test(energy_${subject} bash ${CMAKE_CURRENT_SOURCE_DIR}/${subject}.sh
                $<TARGET_FILE:bandwise_command>)
endforeach()

# A benchmark, and so no test.
add_executable(energy_overhead overhead.c)
target_link_libraries(energy_overhead PRIVATE energy_rig)

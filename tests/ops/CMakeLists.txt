# Made-up cubes and the stricter device, which the tests of jobs and of the runtime use too.
add_library(fixtures STATIC capture.c pose.c scene.c strict.c)
target_link_libraries(fixtures PUBLIC bandwise_internals oracles)

add_executable(test_ops main.c trial.c cube_cases.c calibrate.c cluster.c codec.c faces.c filters.c guide.c jacobi.c nearest.c network.c pca.c svm.c terrain.c
               terrain_gradient.c)
target_link_libraries(test_ops PRIVATE fixtures)

add_executable(test_faulty_kernel faulty_kernel.c)
target_link_libraries(test_faulty_kernel PRIVATE bandwise_internals)

set(oclgrind bash ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh)
set(faulty $<TARGET_FILE:test_faulty_kernel>)
bandwise_test(oclgrind_passes_sound_kernel ${oclgrind} ${faulty} none)
bandwise_test(oclgrind_catches_race ${oclgrind} --expect "data race" ${faulty} race)
bandwise_test(oclgrind_catches_overrun ${oclgrind} --expect "Invalid write" ${faulty} overrun)
bandwise_test(oclgrind_catches_uninitialised ${oclgrind} --expect Uninitialized
              ${faulty} uninitialised)

set(list ${PROJECT_SOURCE_DIR}/src/ops/list.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
file(STRINGS ${list} lines REGEX "^ +OPERATION\\(")
string(REGEX MATCHALL "[a-z][a-z0-9_]*" operations "${lines}")
foreach(operation ${operations})
  bandwise_test(ops_${operation} test_ops --operation ${operation})
  bandwise_test(oclgrind_${operation} ${oclgrind} $<TARGET_FILE:test_ops> --tiny
                --operation ${operation})
endforeach()

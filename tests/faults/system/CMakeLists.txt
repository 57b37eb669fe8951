add_library(disk_faults MODULE disk.c)
target_link_libraries(disk_faults PRIVATE ${CMAKE_DL_LIBS})

foreach(subject formats commands surroundings caches)
  bandwise_test(system_${subject} bash ${CMAKE_CURRENT_SOURCE_DIR}/${subject}.sh
                $<TARGET_FILE:bandwise_command> $<TARGET_FILE:disk_faults>)
endforeach()

foreach(subject maps round_trips)
  bandwise_test_program(properties_${subject} ${subject}.c)
  target_link_libraries(test_properties_${subject} PRIVATE jobs_support)
endforeach()

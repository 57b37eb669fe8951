foreach(subject arena cache devices memory modules programs samples source variants)
  bandwise_test_program(host_${subject} ${subject}.c)
  target_link_libraries(test_host_${subject} PRIVATE fixtures io_support)
endforeach()
target_compile_definitions(test_host_modules
                           PRIVATE BW_LIBRARY_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

if(TARGET opencl_module)
  bandwise_glob(back_end ${PROJECT_SOURCE_DIR}/backends/opencl/*.c)
  bandwise_test_program(host_solo solo.c ${back_end})
  target_link_libraries(test_host_solo PRIVATE io_support OpenCL::OpenCL)
  target_compile_definitions(test_host_solo PRIVATE BW_VERSION="${PROJECT_VERSION}")
endif()

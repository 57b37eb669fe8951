add_library(io_support STATIC round_trip.c support.c)
target_link_libraries(io_support PUBLIC bandwise_internals PkgConfig::CMOCKA)

foreach(subject cascades conversion datasets dense envi envi_files libsvm maps models mutations npy
                outputs png fuzzed masks paged scene_list pictures places terrain_models)
  bandwise_test_program(io_${subject} ${subject}.c)
  target_link_libraries(test_io_${subject} PRIVATE io_support)
endforeach()

bandwise_sanitized(address test_io_fuzzed io_fuzzed)

# These make their files with the module's own library.
foreach(subject gdal matlab vectors)
  string(REPLACE vectors gdal module ${subject})
  if(TARGET ${module}_module)
    bandwise_test_program(module_${subject} ${subject}.c)
    target_link_libraries(test_module_${subject} PRIVATE io_support ${module}_library)
    add_dependencies(test_module_${subject} ${module}_module)
  else()
    bandwise_test(module_${subject} sh -c "echo 'Skipped: this build lacks the module' && exit 77")
  endif()
endforeach()

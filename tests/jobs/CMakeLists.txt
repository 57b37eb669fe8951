add_library(jobs_support STATIC captures.c support.c reference.c)
target_link_libraries(jobs_support PUBLIC fixtures io_support)

set(subjects autoencoder autoencoder_codes
    faces calibration evaluation preprocessing chains cluster vote guide knn labels mosaic
    parts pca plans refusals route sample_scene terrain_maps terrain_training)
find_path(LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm)
find_library(LIBSVM_LIBRARY svm)
if(LIBSVM_INCLUDE_DIR AND LIBSVM_LIBRARY)
  list(APPEND subjects libsvm)
else()
  bandwise_test(jobs_libsvm sh -c "echo 'Skipped: LIBSVM is not installed' && exit 77")
endif()

foreach(subject ${subjects})
  bandwise_test_program(jobs_${subject} ${subject}.c)
  target_link_libraries(test_jobs_${subject} PRIVATE jobs_support)
endforeach()

if(TARGET test_jobs_libsvm)
  target_include_directories(test_jobs_libsvm SYSTEM PRIVATE ${LIBSVM_INCLUDE_DIR})
  target_link_libraries(test_jobs_libsvm PRIVATE ${LIBSVM_LIBRARY})
endif()
target_link_libraries(test_jobs_plans PRIVATE
                      -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign)

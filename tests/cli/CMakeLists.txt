foreach(subject autoencoder
                faces accuracy calibration evaluation formats knn usage pictures inspection refusals
                sample_scene clustering options interruption route terrain_maps terrain_training)
  bandwise_test(cli_${subject} bash ${CMAKE_CURRENT_SOURCE_DIR}/${subject}.sh
                $<TARGET_FILE:bandwise_command>)
endforeach()

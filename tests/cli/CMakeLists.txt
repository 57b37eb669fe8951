foreach(subject memory ranks scaling
                autoencoder
                faces accuracy calibration evaluation formats knn usage pictures inspection refusals
                sample_scene clustering options interruption route terrain_maps terrain_training)
  bandwise_test(cli_${subject} bash ${CMAKE_CURRENT_SOURCE_DIR}/${subject}.sh
                $<TARGET_FILE:bandwise_command>)
endforeach()

set(scene ${PROJECT_SOURCE_DIR}/models/indian-pines)
bandwise_test(stream_example $<TARGET_FILE:example_stream> ${scene}/linear.safetensors
              ${scene}/cube.npy 3)
set_tests_properties(stream_example PROPERTIES PASS_REGULAR_EXPRESSION
                     "frame 2: the middle pixel has class [1-9].*ms a frame")

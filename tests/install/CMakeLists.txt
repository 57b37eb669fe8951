# The fixture `installed` is an install in ${staged_prefix}, which is not where it was made for.
set(stage ${PROJECT_BINARY_DIR}/stage)
set(staged_prefix ${stage}${CMAKE_INSTALL_PREFIX})
bandwise_test(install_stage bash ${CMAKE_CURRENT_SOURCE_DIR}/stage.sh ${CMAKE_COMMAND}
              ${PROJECT_BINARY_DIR} ${stage})
set_tests_properties(install_stage PROPERTIES FIXTURES_SETUP installed)

bandwise_test(install_files bash ${CMAKE_CURRENT_SOURCE_DIR}/files.sh
              ${staged_prefix}/${CMAKE_INSTALL_BINDIR}/bandwise ${staged_prefix})
bandwise_test(docs python3 -B ${PROJECT_SOURCE_DIR}/tests/docs/run.py ${staged_prefix})
set_tests_properties(install_files docs PROPERTIES FIXTURES_REQUIRED installed)

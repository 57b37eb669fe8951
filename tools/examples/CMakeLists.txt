# Builds each example, either against an installed bandwise or as a part of its own build.
cmake_minimum_required(VERSION 3.10)
project(bandwise_examples C)

if(NOT TARGET bandwise::bandwise)
  find_package(bandwise REQUIRED)
endif()
find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB sources *.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE bandwise::bandwise Threads::Threads m)
endforeach()

cmake_minimum_required(VERSION 3.10)
project(bandwise VERSION 0.1.0 LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ANY_CMOCKA QUIET cmocka)
option(BANDWISE_TESTS "Build the tests; on if cmocka is installed" ${ANY_CMOCKA_FOUND})
option(BANDWISE_OPENCL "Build the OpenCL back end, if its headers and loader are installed" ON)
option(BANDWISE_GDAL "Build the module for GeoTIFF and other rasters, if GDAL is installed" ON)
option(BANDWISE_MATLAB "Build the module for MATLAB files, if matio is installed" ON)
option(BANDWISE_MPI "Build the module for runs under mpirun, if Open MPI is installed" ON)
option(BANDWISE_PYTHON "Build the parts of the Python package; pip turns this on" OFF)
option(BANDWISE_WERROR "Treat warnings as errors" OFF)
set(BANDWISE_SANITIZE "" CACHE STRING "address (with undefined behaviour and leaks) or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_CROSSCOMPILING)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for dependencies outside the system's folders
endif()
add_definitions(-D_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 8)
  # gcc 7 gives these for sound code: nested compound literals, and `^=` on narrow integers.
  add_compile_options(-Wno-missing-field-initializers -Wno-missing-braces -Wno-conversion)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION MATCHES "^12\\."
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # It crashes when it vectorises the least or greatest of some floats as a double.
  add_compile_options(-fno-builtin-fmin -fno-builtin-fmax)
endif()
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  # As gcc does for ISO C. A fused multiply-add would make exact results depend on the processor.
  add_compile_options(-ffp-contract=off)
endif()
if(BANDWISE_WERROR)
  add_compile_options(-Werror)
endif()

include(GNUInstallDirs)
include(cmake/helpers.cmake)
include(cmake/sanitize.cmake)
find_package(Threads REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# The CUDA back end needs no toolkit to build, so it is always there.
add_subdirectory(backends/cuda)
set(backend_names "\"cuda\"")
if(BANDWISE_OPENCL)
  find_package(OpenCL)
endif()
if(BANDWISE_OPENCL AND OpenCL_FOUND)
  add_subdirectory(backends/opencl)
  string(APPEND backend_names ",\"opencl\"")
else()
  message(STATUS "Building without OpenCL: only NVIDIA GPUs will be usable, through CUDA")
endif()

if(BANDWISE_MPI)
  pkg_check_modules(MPI QUIET IMPORTED_TARGET ompi-c)
endif()
if(BANDWISE_MPI AND MPI_FOUND)
  add_subdirectory(backends/mpi)
endif()

bandwise_glob(kernel_sources cl/*.cl cl/*.h)
add_custom_command(OUTPUT kernel_files.c DEPENDS ${kernel_sources} cmake/embed.cmake
                   COMMAND ${CMAKE_COMMAND} -DKERNEL_DIR=${PROJECT_SOURCE_DIR}/cl
                           -DOUTPUT=kernel_files.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

bandwise_embed_text(bw_frontal_cascade models/faces/lbpcascade_frontalface.xml)

# The library. Modules and tests link its objects directly, to reach what it doesn't export.
bandwise_glob(library_sources host/*.c src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/io/modules/")
add_library(bandwise_objects OBJECT ${library_sources} kernel_files.c bw_frontal_cascade.c)
target_include_directories(bandwise_objects PRIVATE . src/include ${PNG_INCLUDE_DIRS}
                                                    ${JANSSON_INCLUDE_DIRS} ${JPEG_INCLUDE_DIRS})
target_compile_definitions(bandwise_objects PRIVATE BW_VERSION="${PROJECT_VERSION}"
                                                    BW_BACKENDS=${backend_names})
set(library_dependencies PNG::PNG ZLIB::ZLIB PkgConfig::JPEG PkgConfig::JANSSON EXPAT::EXPAT
                         Threads::Threads ${CMAKE_DL_LIBS} m)
# Where GNU libiconv is installed, as in a conda environment, its header hides the C library's.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  list(APPEND library_dependencies ${ICONV_LIBRARY})
endif()

add_library(bandwise SHARED $<TARGET_OBJECTS:bandwise_objects>)
add_library(bandwise::bandwise ALIAS bandwise)
target_include_directories(bandwise PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>)
target_link_libraries(bandwise PRIVATE ${library_dependencies}
                      -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(bandwise PROPERTIES VERSION ${PROJECT_VERSION}
                                          SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(bandwise_internals STATIC $<TARGET_OBJECTS:bandwise_objects>)
target_include_directories(bandwise_internals PUBLIC . src/include)
target_link_libraries(bandwise_internals PUBLIC ${library_dependencies})

add_subdirectory(src/io/modules)
add_subdirectory(tools/cli)
add_subdirectory(tools/examples)
if(BANDWISE_PYTHON)
  add_subdirectory(tools/python)
endif()
include(cmake/install.cmake)
include(cmake/package.cmake)

if(BANDWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Works out the .deb's dependencies when CPack runs. CPack's own scan would make every module's
# libraries a must, whereas bandwise runs without any module that it can't load.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(build ${CPACK_BANDWISE_BUILD})
set(scanned -dDepends ${build}/bin/bandwise ${build}/lib/libbandwise.so)
# These are opened or started only when they are used, so no scan finds them.
set(recommends libpangocairo-1.0-0 "gnuplot-nox | gnuplot")

file(GLOB modules ${build}/lib/bandwise/*.so)
foreach(module ${modules})
  if(module MATCHES "/opencl\\.so$")
    list(APPEND scanned -dRecommends ${module})
    list(APPEND recommends "pocl-opencl-icd | opencl-icd" libclblast1)
  else()
    list(APPEND scanned -dSuggests ${module})
  endif()
endforeach()

# dpkg-shlibdeps wants to be in a package's source.
set(work ${build}/_CPack_Packages/dependencies)
file(WRITE ${work}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info -xbandwise ${scanned}
                WORKING_DIRECTORY ${work}
                RESULT_VARIABLE result OUTPUT_VARIABLE found ERROR_VARIABLE complaints)
if(NOT result EQUAL 0)
  message(FATAL_ERROR "dpkg-shlibdeps, from the package dpkg-dev, failed: ${result}\n${complaints}")
endif()

foreach(field Depends Recommends Suggests)
  string(TOLOWER ${field} packages)
  string(TOUPPER ${field} variable)
  if(found MATCHES "shlibs:${field}=([^\n]*)")
    list(APPEND ${packages} "${CMAKE_MATCH_1}")
  endif()
  string(REPLACE ";" ", " CPACK_DEBIAN_PACKAGE_${variable} "${${packages}}")
endforeach()

# BANDWISE_SANITIZE instruments everything that is built. Any finding ends the program.
if(BANDWISE_SANITIZE STREQUAL address)
  set(sanitizers address,undefined)
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    string(APPEND sanitizers ,fuzzer-no-link) # the counters that guide libFuzzer
  endif()
elseif(BANDWISE_SANITIZE STREQUAL thread)
  set(sanitizers thread)
elseif(BANDWISE_SANITIZE)
  message(FATAL_ERROR "BANDWISE_SANITIZE is '${BANDWISE_SANITIZE}': use address or thread")
endif()

if(BANDWISE_SANITIZE)
  # These flags reach the linker too. More optimisation takes longer to compile than it saves.
  string(APPEND CMAKE_C_FLAGS " -fsanitize=${sanitizers} -fno-sanitize-recover=all")
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${sanitizers}")
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer)
endif()

add_library(merklink_bridge SHARED
  bridge.c connection.c frame.c inbox.c queue.c service.c watchdog.c)
target_include_directories(merklink_bridge PUBLIC .)

if(SKBUILD)
  install(TARGETS merklink_bridge LIBRARY DESTINATION _lib)
endif()
if(MERKLINK_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/bridge ${PROJECT_BINARY_DIR}/tests/bridge)
endif()

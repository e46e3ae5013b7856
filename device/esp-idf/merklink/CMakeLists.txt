# An ESP-IDF component. It follows ESP-IDF's build scripts, and has not been built with ESP-IDF.
if(NOT CMAKE_BUILD_EARLY_EXPANSION)  # That first pass is a script, which cannot watch folders.
  include(${CMAKE_CURRENT_LIST_DIR}/../../sources.cmake)
  if(MERKLINK_LINK)
    merklink_find_link()
    list(APPEND MERKLINK_SOURCES ${MERKLINK_LINK_SOURCES})
  endif()
  if(MERKLINK_UPDATE)
    include(${MERKLINK_DEVICE_DIR}/update/zcbor.cmake)
    list(APPEND MERKLINK_SOURCES ${MERKLINK_UPDATE_SOURCES} ${ZCBOR_SOURCES})
  endif()
endif()
idf_component_register(SRCS ${MERKLINK_SOURCES} ${MERKLINK_PROVER_SOURCES}
  INCLUDE_DIRS ${MERKLINK_INCLUDE} ${MERKLINK_LINK_INCLUDE}
  PRIV_INCLUDE_DIRS ${MERKLINK_PRIVATE_INCLUDE} ${ZCBOR_INCLUDE})
target_compile_definitions(${COMPONENT_LIB} PUBLIC ${MERKLINK_DEFINITIONS})

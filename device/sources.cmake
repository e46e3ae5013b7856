# What every build of device/ needs. The config header, not the build, chooses what gets linked.
file(GLOB_RECURSE MERKLINK_SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/src/*.c)
file(GLOB_RECURSE MERKLINK_PROVER_SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/prover/*.c)
set(MERKLINK_DEVICE_DIR ${CMAKE_CURRENT_LIST_DIR})
set(MERKLINK_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/include)
set(MERKLINK_PRIVATE_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/src)

set(MERKLINK_DEFINITIONS "")
if(MERKLINK_CONFIG)
  get_filename_component(merklink_config "${MERKLINK_CONFIG}" ABSOLUTE BASE_DIR ${CMAKE_SOURCE_DIR})
  if(NOT EXISTS "${merklink_config}")
    message(FATAL_ERROR "MERKLINK_CONFIG names ${merklink_config}, which does not exist")
  endif()
  set(MERKLINK_DEFINITIONS "MKL_CONFIG_FILE=\"${merklink_config}\"")
endif()

# The link's transport, which shares the frame code of the bridge.
macro(merklink_find_link)
  get_filename_component(merklink_frames ${MERKLINK_DEVICE_DIR}/../esp32_bridge/core ABSOLUTE)
  if(NOT EXISTS ${merklink_frames}/frame.c)
    message(FATAL_ERROR "merklink's link needs frame.c and frame.h: copy merklink's "
      "esp32_bridge/core to ${merklink_frames}")
  endif()
  file(GLOB MERKLINK_LINK_SOURCES CONFIGURE_DEPENDS ${MERKLINK_DEVICE_DIR}/link/*.c)
  list(APPEND MERKLINK_LINK_SOURCES ${merklink_frames}/frame.c)
  set(MERKLINK_LINK_INCLUDE ${MERKLINK_DEVICE_DIR}/link ${merklink_frames})
endmacro()

# The boot loader and the update service. They need zcbor, which update/zcbor.cmake finds.
file(GLOB MERKLINK_UPDATE_SOURCES CONFIGURE_DEPENDS ${MERKLINK_DEVICE_DIR}/update/*.c)

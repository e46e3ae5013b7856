# For add_subdirectory(). Set MERKLINK_CONFIG to your config header first, and the options below.
cmake_minimum_required(VERSION 3.18)
project(merklink_device LANGUAGES C)
option(MERKLINK_LINK "Add merklink::link, which needs esp32_bridge/core beside this folder" OFF)
option(MERKLINK_UPDATE "Add merklink::update, which needs zcbor" OFF)
include(sources.cmake)

function(merklink_library name)
  add_library(merklink_${name} STATIC ${ARGN})
  add_library(merklink::${name} ALIAS merklink_${name})
  target_include_directories(merklink_${name}
    PUBLIC ${MERKLINK_INCLUDE} PRIVATE ${MERKLINK_PRIVATE_INCLUDE})
  target_compile_definitions(merklink_${name} PUBLIC ${MERKLINK_DEFINITIONS})
  target_compile_features(merklink_${name} PRIVATE c_std_11)
  target_compile_options(merklink_${name} PRIVATE -ffunction-sections -fdata-sections)
endfunction()

merklink_library(device ${MERKLINK_SOURCES} ${MERKLINK_PROVER_SOURCES})
# Link-time optimisation may part a function from the assembler's macros that it uses.
file(GLOB merklink_assembly src/hash/*_thumb2.c)
set_source_files_properties(${merklink_assembly} PROPERTIES COMPILE_OPTIONS -fno-lto)

if(MERKLINK_LINK)
  merklink_find_link()
  merklink_library(link ${MERKLINK_LINK_SOURCES})
  target_include_directories(merklink_link PUBLIC ${MERKLINK_LINK_INCLUDE})
  target_link_libraries(merklink_link PUBLIC merklink::device)
endif()

if(MERKLINK_UPDATE)
  include(update/zcbor.cmake)
  merklink_library(update ${MERKLINK_UPDATE_SOURCES} ${ZCBOR_SOURCES})
  target_include_directories(merklink_update SYSTEM PRIVATE ${ZCBOR_INCLUDE})
  # zcbor is not ours to mend, so a project's stricter warnings must not fail on it.
  set_source_files_properties(${ZCBOR_SOURCES} PROPERTIES COMPILE_OPTIONS -w)
  target_link_libraries(merklink_update PUBLIC merklink::device)
endif()

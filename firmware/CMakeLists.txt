# A boot loader and an application for one board. docs/guides/device.md explains them.
cmake_minimum_required(VERSION 3.18)

set(BOARD mps2-an385 CACHE STRING "A folder in boards/, or the full path of your own")
set(VERSIONS 1 CACHE STRING "The versions to build, each as app-VERSION.bin")
get_filename_component(board_folder ${BOARD} ABSOLUTE BASE_DIR ${CMAKE_CURRENT_LIST_DIR}/boards)
if(NOT EXISTS ${board_folder}/board.cmake)
  message(FATAL_ERROR "${board_folder} has no board.cmake; set BOARD to a folder in boards/")
endif()
include(${board_folder}/board.cmake)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER ${BOARD_COMPILER})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(merklink_firmware LANGUAGES C)
set(CMAKE_C_STANDARD_LIBRARIES -lgcc)  # last, so that it serves the libraries too
include(vendor_key.cmake)
include(layout.cmake)

add_compile_options(${BOARD_FLAGS} -Os -std=c11 -ffreestanding -ffunction-sections -fdata-sections
  -Wall -Wextra -Wconversion -Wshadow -Wvla -Werror)
add_compile_options(-fno-move-loop-invariants -fno-tree-loop-optimize)  # they add to the size
include_directories(common/libc)
add_compile_definitions(ZCBOR_PRINT_FUNC=none)  # zcbor prints nothing, but would include stdio.h

set(MERKLINK_CONFIG ${CMAKE_CURRENT_SOURCE_DIR}/common/merklink_config.h)
set(MERKLINK_LINK ON)
set(MERKLINK_UPDATE ON)
add_subdirectory(../device merklink)

set(common_sources common/start.c common/identity.c common/libc/string.c ${BOARD_SOURCES})
add_library(common OBJECT ${common_sources})
target_include_directories(common PUBLIC common)
target_compile_definitions(common PUBLIC ${LAYOUT_MACROS})
target_link_libraries(common PUBLIC merklink::update merklink::link)

# Makes NAME.elf and NAME.bin, for `size` bytes of flash at `address`.
function(add_program name address size)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/program.ld)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
  target_link_options(${name} PRIVATE ${BOARD_FLAGS} -nostdlib LINKER:--gc-sections,-Map=${name}.map
    LINKER:--defsym=PROGRAM_AT=${address},--defsym=PROGRAM_BYTES=${size}
    LINKER:--defsym=RAM_AT=${RAM_AT},--defsym=RAM_BYTES=${RAM_BYTES}
    LINKER:--defsym=identity=${IDENTITY_AT} -T${script})
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} -O binary ${name}.elf ${name}.bin)
endfunction()

# The version named `faulty` fails its self-test.
function(add_application name version attestation)
  add_program(${name} ${IMAGE_AT} ${IMAGE_BYTES} app/main.c app/release.c ${attestation})
  target_link_libraries(${name} PRIVATE common)
  target_compile_definitions(${name} PRIVATE
    RELEASE_NAME="${version}" IS_FAULTY=$<STREQUAL:${version},faulty>)
endfunction()

include(boot/boot.cmake)
add_application(receiver 0 app/no_attestation.c)
foreach(version ${VERSIONS})
  add_application(app-${version} ${version} app/attestation.c)
endforeach()

# Arm's MPS2 with a Cortex-M3, under QEMU.
set(BOARD_COMPILER arm-none-eabi-gcc)
set(BOARD_FLAGS -mcpu=cortex-m3 -mthumb)
set(BOARD_SOURCES ${CMAKE_CURRENT_LIST_DIR}/board.c)
set(FLASH_AT 0x21000000)
include(${CMAKE_CURRENT_LIST_DIR}/../emulated/memories.cmake)

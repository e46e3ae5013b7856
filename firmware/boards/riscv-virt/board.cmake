# QEMU's `virt` machine with a 32-bit RISC-V processor.
set(BOARD_COMPILER riscv64-unknown-elf-gcc)
set(BOARD_FLAGS -march=rv32imac -mabi=ilp32 -misa-spec=2.2)
list(APPEND BOARD_FLAGS -ustart)  # link-time optimisation does not see the call in assembly
set(BOARD_SOURCES ${CMAKE_CURRENT_LIST_DIR}/board.c)
set(FLASH_AT 0x80000000)
if(NOT VENDOR_KEY OR VENDOR_KEY STREQUAL LMS)  # other keys get more than this anyway
  set(BOOT_BYTES 12288 CACHE STRING "Room for the boot loader")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/../emulated/memories.cmake)

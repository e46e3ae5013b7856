# Under QEMU, one file at FLASH_AT holds the flash, and further on all that stands for SRAM.
set(SECTOR_BYTES 4096)
math(EXPR RAM_AT "${FLASH_AT} + 0x200000")
set(RAM_BYTES 16384)
math(EXPR PUF_AT "${RAM_AT} + ${RAM_BYTES}")
math(EXPR POWER_SWITCH_AT "${PUF_AT} + 4096")
set(BOARD_NUMBERS PUF_AT POWER_SWITCH_AT)
list(APPEND BOARD_SOURCES ${CMAKE_CURRENT_LIST_DIR}/memories.c)

# The same MPS2 with a Cortex-M4.
include(${CMAKE_CURRENT_LIST_DIR}/../mps2-an385/board.cmake)
set(BOARD_FLAGS -mcpu=cortex-m4 -mthumb)

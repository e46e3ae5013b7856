# Finds zcbor's C sources, which device/update needs and which are not part of merklink.
#
# Set ZCBOR_DIR to a folder with zcbor's include/ and src/. Otherwise they are taken from the zcbor
# package of the Python in MERKLINK_PYTHON, or of python3. This file sets ZCBOR_INCLUDE and
# ZCBOR_SOURCES. A project that builds zcbor already, as Zephyr can, does not need it.
if(NOT ZCBOR_DIR)
  find_program(MERKLINK_PYTHON NAMES python3 python NO_CMAKE_FIND_ROOT_PATH)
  execute_process(
    COMMAND ${MERKLINK_PYTHON} -c
      "import importlib.util as u; print(u.find_spec('zcbor').submodule_search_locations[0])"
    OUTPUT_VARIABLE ZCBOR_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT EXISTS "${ZCBOR_DIR}/src/zcbor_decode.c")
  message(FATAL_ERROR "merklink's updates need zcbor: run `pip install zcbor==0.9.1`, "
    "or set ZCBOR_DIR to a copy of it")
endif()
set(ZCBOR_INCLUDE ${ZCBOR_DIR}/include)
set(ZCBOR_SOURCES
  ${ZCBOR_DIR}/src/zcbor_common.c ${ZCBOR_DIR}/src/zcbor_decode.c ${ZCBOR_DIR}/src/zcbor_encode.c)

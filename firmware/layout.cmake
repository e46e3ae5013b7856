# Where everything lies in the flash. A board gives FLASH_AT and SECTOR_BYTES, and may set the sizes.
set(BOOT_BYTES ${boot_bytes} CACHE STRING "Room for the boot loader")
set(IDENTITY_BYTES ${identity_bytes} CACHE STRING "Room for the keys and the name")
set(ENVELOPE_BYTES ${envelope_bytes} CACHE STRING "Room for an update's signature and manifest")
set(IMAGE_BYTES 65536 CACHE STRING "The largest application")
set(HANDOVERS 4 CACHE STRING "How often an update can replace the keys, up to 255")
set(CHALLENGE_BYTES 4096 CACHE STRING "RAM for an attestation's challenge, and then its answer")

foreach(size BOOT_BYTES IDENTITY_BYTES ENVELOPE_BYTES IMAGE_BYTES)
  math(EXPR rest "${${size}} % ${SECTOR_BYTES}")
  if(rest)
    message(FATAL_ERROR "Make ${size} a multiple of the board's sector, of ${SECTOR_BYTES} bytes")
  endif()
endforeach()

math(EXPR SLOT_BYTES "${ENVELOPE_BYTES} + ${IMAGE_BYTES}")
math(EXPR IDENTITY_AT "${FLASH_AT} + ${BOOT_BYTES}")
math(EXPR RUNNING_AT "${IDENTITY_AT} + ${IDENTITY_BYTES}")
math(EXPR IMAGE_AT "${RUNNING_AT} + ${ENVELOPE_BYTES}")
math(EXPR SPARE_AT "${RUNNING_AT} + ${SLOT_BYTES}")
math(EXPR OFFER_AT "${SPARE_AT} + ${SLOT_BYTES} + ${SECTOR_BYTES}")
math(EXPR JOURNAL_AT "${OFFER_AT} + ${ENVELOPE_BYTES}")
math(EXPR HANDOVERS_AT "${JOURNAL_AT} + 2 * ${SECTOR_BYTES}")
math(EXPR FLASH_END "${HANDOVERS_AT} + ${HANDOVERS} * ${ENVELOPE_BYTES}")

# The C gets each number as a macro, and factory.py and emulate.py read them from layout.json.
set(json "{\"board\": \"${BOARD}\", \"vendor_key\": \"${VENDOR_KEY}\"")
foreach(name FLASH_AT IDENTITY_AT RUNNING_AT IMAGE_AT SPARE_AT OFFER_AT JOURNAL_AT FLASH_END
    SECTOR_BYTES BOOT_BYTES IDENTITY_BYTES ENVELOPE_BYTES IMAGE_BYTES SLOT_BYTES
    HANDOVERS_AT HANDOVERS RAM_AT RAM_BYTES CHALLENGE_BYTES ${BOARD_NUMBERS})
  math(EXPR number "${${name}}")
  list(APPEND LAYOUT_MACROS ${name}=${number}U)
  string(APPEND json ",\n \"${name}\": ${number}")
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/layout.json "${json}}\n")

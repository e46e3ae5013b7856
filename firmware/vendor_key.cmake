# The kind of key that signs updates. The firmware holds only that verifier.
set(VENDOR_KEY LMS CACHE STRING "LMS, ML-DSA-44, ML-DSA-65, ML-DSA-87, Falcon-512 or Falcon-1024")

# For each set: its scheme, its COSE number, and the bytes of its public key and of its signature.
set(ML-DSA-44 ML_DSA -48 1312 2420)
set(ML-DSA-65 ML_DSA -49 1952 3309)
set(ML-DSA-87 ML_DSA -50 2592 4627)
set(Falcon-512 FALCON -65537 897 752)  # numbers for private use, since Falcon is experimental
set(Falcon-1024 FALCON -65538 1793 1462)

if(VENDOR_KEY STREQUAL LMS)
  set(boot_bytes 8192)
  set(identity_bytes 4096)
  set(envelope_bytes 4096)
elseif(VENDOR_KEY MATCHES "^(ML-DSA|Falcon)-([0-9]+)$" AND DEFINED ${VENDOR_KEY})
  list(POP_FRONT ${VENDOR_KEY} scheme algorithm key_bytes signature_bytes)
  add_compile_definitions(VENDOR_SET="${VENDOR_KEY}" VENDOR_SCHEME=MKL_${scheme}
    MKL_SCHEMES=MKL_WITH_${scheme} MKL_${scheme}_LARGEST=${CMAKE_MATCH_2}
    VENDOR_ALGORITHM=${algorithm} VENDOR_KEY_BYTES=${key_bytes})
  set(boot_bytes 32768)  # a power of two, for the MPU
  # Each place holds more than the key or the signature, and has whole blocks of 4 KiB.
  math(EXPR identity_bytes "(${key_bytes} + 2700 + 4095) / 4096 * 4096")
  math(EXPR envelope_bytes "(${signature_bytes} + 512 + 4095) / 4096 * 4096")
else()
  message(FATAL_ERROR "VENDOR_KEY is ${VENDOR_KEY}; set it to LMS, ML-DSA-44, ML-DSA-65, "
    "ML-DSA-87, Falcon-512 or Falcon-1024")
endif()

# The sizes in layout.cmake are cached, and would not follow.
if(DEFINED FIRST_VENDOR_KEY AND NOT FIRST_VENDOR_KEY STREQUAL VENDOR_KEY)
  message(FATAL_ERROR "This build is for ${FIRST_VENDOR_KEY}; use a new folder for ${VENDOR_KEY}")
endif()
set(FIRST_VENDOR_KEY ${VENDOR_KEY} CACHE INTERNAL "")

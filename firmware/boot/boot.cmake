# The boot loader. It compiles its own copy of the libraries and is optimised as a whole, which
# leaves of zcbor only what it uses. It would not fit its flash otherwise.
include(../device/sources.cmake)
include(../device/update/zcbor.cmake)
add_program(boot ${FLASH_AT} ${BOOT_BYTES} boot/main.c ${common_sources}
  ${MERKLINK_SOURCES} ${MERKLINK_UPDATE_SOURCES} ${ZCBOR_SOURCES})
target_include_directories(boot PRIVATE
  $<TARGET_PROPERTY:common,INCLUDE_DIRECTORIES> ${MERKLINK_PRIVATE_INCLUDE})
target_include_directories(boot SYSTEM PRIVATE ${ZCBOR_INCLUDE})
target_compile_definitions(boot PRIVATE $<TARGET_PROPERTY:common,COMPILE_DEFINITIONS>)
set_source_files_properties(${ZCBOR_SOURCES} PROPERTIES COMPILE_OPTIONS -w)

# Inlining must not add to a large frame, and the stack's calculation cannot follow merged functions.
set(as_a_whole -flto -fno-ipa-icf --param=large-stack-frame=56 --param=large-stack-frame-growth=0)
target_compile_options(boot PRIVATE ${as_a_whole})
target_link_options(boot PRIVATE
  ${as_a_whole} -flto-partition=one -Os -ffunction-sections -fdata-sections)

# GCC makes up calls of memcpy() too late for that, and may part assembly from its macros.
set(apart ${MERKLINK_SOURCES})
list(FILTER apart INCLUDE REGEX "_thumb2\\.c$")
set_source_files_properties(common/libc/string.c ${apart} PROPERTIES COMPILE_OPTIONS -fno-lto)

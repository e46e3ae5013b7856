include(CheckCSourceCompiles)

# Tracking variables through unrolled rounds takes most of a debug build's time.
set(MKL_UNROLLED $<$<CONFIG:RelWithDebInfo>:-g1>)
# Unoptimised, a back end's frames can put the seed deeper in the stack than the engine wipes.
set(MKL_OPTIMISED $<$<NOT:$<CONFIG:Release>>:-O2>)

# Only a back end's own file may use its instructions; features.c decides at run time.
function(add_backend name)
  target_sources(merklink_objects PRIVATE src/cpu/${name}.c)
  set_source_files_properties(src/cpu/${name}.c PROPERTIES
    COMPILE_OPTIONS "${ARGN};${MKL_UNROLLED};${MKL_OPTIMISED}")
endfunction()

# As C, for CMake's ASM language would get neither CFLAGS nor the C compiler's target.
function(add_assembly name)
  target_sources(merklink_objects PRIVATE src/cpu/${name}.S)
  set_source_files_properties(src/cpu/${name}.S PROPERTIES
    LANGUAGE C COMPILE_OPTIONS "-xassembler-with-cpp")
endfunction()

# Asks the compiler, not the kernel: a 64-bit board may well run a 32-bit system.
function(detect_family name condition)
  check_c_source_compiles("#if ${condition}\nint main(void) { return 0; }\n#endif" ${name})
  if(${name})
    target_compile_definitions(merklink_objects PRIVATE ${name})
  endif()
endfunction()

detect_family(MKL_X86_64 "__x86_64__")
detect_family(MKL_ARMV8 "__AARCH64EL__")
detect_family(MKL_ARMV7 "__ARMEL__ && __ARM_PCS_VFP")

set_source_files_properties(src/cpu/backend.c PROPERTIES COMPILE_DEFINITIONS _POSIX_C_SOURCE=200809L)
if(MKL_ARMV7)
  # Thumb's encodings, and GCC's own order of the additions, each cost spills.
  set(MKL_SCALAR_FLAGS -marm $<$<C_COMPILER_ID:GNU>:-fno-tree-reassoc>)
endif()
add_backend(sha256_scalar ${MKL_SCALAR_FLAGS})
add_backend(shake256_scalar)
if(MKL_X86_64)
  add_assembly(sha256_shani_turn)
  add_backend(sha256_shani -msha -mssse3 -mtune=znver2)
  add_backend(sha256_avx2 -mavx2)
  add_backend(sha512_avx2 -mavx2)
  add_backend(shake256_avx2 -mavx2)
  add_assembly(sha256_avx512_rounds)
  add_backend(sha256_avx512 -mavx512f)
  add_backend(sha512_avx512 -mavx512f)
  add_backend(shake256_avx512 -mavx512f)
elseif(MKL_ARMV8)
  add_backend(sha256_armv8 -march=armv8-a+crypto)
  add_backend(sha256_neon)
  add_backend(shake256_neon)
elseif(MKL_ARMV7)
  set_source_files_properties(src/cpu/traces.c PROPERTIES COMPILE_OPTIONS "-march=armv7-a;-mfpu=neon")
  add_assembly(sha256_armv7_rounds)
  add_backend(sha256_neon -march=armv7-a -mfpu=neon -mtune=cortex-a9)
  add_backend(shake256_neon -march=armv7-a -mfpu=neon -mtune=cortex-a9)
endif()

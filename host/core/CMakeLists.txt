find_package(Threads REQUIRED)

# backends.cmake adds the back ends, which are named for their hashes.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/cpu/sha[^/]*$")
add_library(merklink_objects OBJECT ${sources} ${MERKLINK_SOURCES})
target_include_directories(merklink_objects PUBLIC
  include src ${MERKLINK_INCLUDE} ${MERKLINK_PRIVATE_INCLUDE})
target_compile_definitions(merklink_objects PRIVATE MKL_SHA256_HOOK=1)
target_link_libraries(merklink_objects PUBLIC Threads::Threads)
set_target_properties(merklink_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
set_source_files_properties(src/cpu/features.c PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)

include(backends.cmake)

if(MERKLINK_STATIC AND NOT SKBUILD)
  add_library(merklink STATIC $<TARGET_OBJECTS:merklink_objects>)
else()
  add_library(merklink SHARED $<TARGET_OBJECTS:merklink_objects>)
endif()
# The flag and not the target, which a user of the static library would have to find first.
target_link_libraries(merklink PRIVATE ${CMAKE_THREAD_LIBS_INIT})
if(SKBUILD)
  target_compile_definitions(merklink_objects PRIVATE MKL_IN_WHEEL)
  install(TARGETS merklink LIBRARY DESTINATION _lib)
else()
  include(package/install.cmake)
endif()

if(MERKLINK_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/core tests)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/library library)
endif()

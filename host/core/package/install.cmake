# The C library on its own: headers, a CMake package and a pkg-config file, all relocatable.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Before 1.0, a minor release may change the ABI.
set_target_properties(merklink PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
write_basic_package_version_file(merklink-config-version.cmake COMPATIBILITY SameMinorVersion)

set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(package/merklink.pc.in merklink.pc @ONLY)

install(TARGETS merklink EXPORT merklink-config INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ ${MERKLINK_INCLUDE}/ TYPE INCLUDE
  PATTERN "prover*" EXCLUDE PATTERN "update*" EXCLUDE PATTERN boot.h EXCLUDE PATTERN flash.h EXCLUDE
  PATTERN link.h EXCLUDE PATTERN sha256_hook.h EXCLUDE)
install(EXPORT merklink-config NAMESPACE merklink::
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/merklink)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/merklink-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/merklink)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/merklink.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# What `cmake --install` puts under a prefix. No file there names the prefix, so it may be moved.
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY tucana_libraries)
install(TARGETS ${libraries} EXPORT tucana INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tucana TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tucana)
install(EXPORT tucana NAMESPACE tucana:: FILE tucana-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tucana-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tucana-config-version.cmake DESTINATION ${package_folder})

# The pkg-config module <name>, which links lib<library>.
function(tucana_pkg_config name library description)
  file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
  file(RELATIVE_PATH include_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(packaging/library.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tucana_pkg_config(sapporo_light sapporo "The GRAPE-6, GRAPE-5 and sixth-order calls, by tucana")
tucana_pkg_config(g6lib g6 "The GRAPE-6 calls, by tucana")

if(TUCANA_GRAPE_ONLY)
  return()
endif()

tucana_pkg_config(tucana tucana "${PROJECT_DESCRIPTION}")
install(TARGETS tucana)
install(DIRECTORY data/ examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tucana/examples)
install(FILES packaging/tucana.bash RENAME tucana DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
foreach(folder site-functions vendor-completions)  # Debian's zsh looks only in the second under /usr
  install(FILES packaging/tucana.zsh RENAME _tucana DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()

add_custom_command(OUTPUT tucana.1 COMMAND tucana --manual-page > tucana.1 DEPENDS tucana COMMENT "Writing the man page")
add_custom_target(manual_page ALL DEPENDS tucana.1)
install(FILES ${PROJECT_BINARY_DIR}/tucana.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The Debian package. dpkg-shlibdeps finds the libraries that are linked; the rest is loaded at run time.
get_property(module_needs GLOBAL PROPERTY tucana_module_debian_packages)
list(FILTER module_needs EXCLUDE REGEX "-dev$")
list(PREPEND module_needs "pocl-opencl-icd | opencl-icd")
list(JOIN module_needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, libgl1-mesa-dri, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tucana developers")
set(CPACK_PACKAGE_DESCRIPTION "Follows stars under their mutual gravity on any OpenCL device. Also holds the
C++ library, and the GRAPE libraries that replace Sapporo2 in other codes.")
set(CPACK_STRIP_FILES ON)
include(CPack)

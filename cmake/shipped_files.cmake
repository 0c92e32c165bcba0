# Files that are installed as they are. The build tree links to them, so that it works in place.
function(ship source destination)
    get_filename_component(name ${source} NAME)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination}/${name} SYMBOLIC)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${source})
        # examples/demo works only beside a build tree.
        install(DIRECTORY ${source} DESTINATION ${destination} PATTERN demo EXCLUDE)
    else()
        install(FILES ${source} DESTINATION ${destination})
    endif()
endfunction()

foreach(document README.md CHANGELOG.md LICENSE docs examples)
    ship(${document} share/doc/partitur)
endforeach()
ship(include/scorep include)
ship(include/partitur include)

# Both packages find the installation from their own place.
include(CMakePackageConfigHelpers)
configure_file(cmake/package/PartiturConfig.cmake lib/cmake/Partitur/PartiturConfig.cmake COPYONLY)
write_basic_package_version_file(lib/cmake/Partitur/PartiturConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/package/partitur.pc.in lib/pkgconfig/partitur.pc @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)

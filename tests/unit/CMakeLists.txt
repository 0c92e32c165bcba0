pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Each test_*.c is a program; the other files are helpers that all of them may use.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM helpers ${tests})
add_library(test_support STATIC ${helpers})
target_link_libraries(test_support PUBLIC partitur_analysis PkgConfig::DW PkgConfig::CMOCKA)
target_compile_definitions(test_support PRIVATE SHARED_DIRECTORY="${PROJECT_SOURCE_DIR}/../shared")

foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
target_sources(test_scale PRIVATE simulation/job.c)

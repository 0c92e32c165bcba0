# Each fuzz_<target>.c becomes a libFuzzer program with PARTITUR_FUZZ, and otherwise a test that replays
# regressions/<target>/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(fuzz_support OBJECT support.c)
target_link_libraries(fuzz_support PUBLIC partitur_report)
target_link_options(fuzz_support PUBLIC LINKER:--wrap=map_file,--wrap=unmap_file)

if(PARTITUR_FUZZ)
    target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)
else()
    # Sanitized copies of the parsers take the place of those in the layers. Unoptimized, they compile in seconds.
    set(src ${PROJECT_SOURCE_DIR}/src)
    file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${src}/base/*.c ${src}/model/*.c ${src}/format/*.c)
    list(FILTER parsers EXCLUDE REGEX "/remapping.c$")
    target_sources(fuzz_support PRIVATE replay.c ${parsers} ${src}/report/pieces.c ${src}/report/recovery.c)
    if(NOT PARTITUR_SANITIZER)
        target_compile_options(fuzz_support PUBLIC -O0 -g1 ${FUZZ_SANITIZERS})
        target_link_options(fuzz_support PUBLIC ${FUZZ_SANITIZERS})
    endif()
endif()

# stb_ds is not ours, and indexes past an array that it declares too short on purpose.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/base/containers.c TARGET_DIRECTORY partitur_base fuzz_support
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE fuzz_ "" target ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    add_dependencies(fuzzers ${name})
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/regressions/${target})
endforeach()

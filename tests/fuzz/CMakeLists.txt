# Each fuzz_<target>.c becomes a libFuzzer program with PARTITUR_FUZZ, and otherwise a test that replays
# regressions/<target>/.
set(src ${PROJECT_SOURCE_DIR}/src)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(fuzz_support OBJECT support.c)
target_link_libraries(fuzz_support PUBLIC partitur_report)
target_link_options(fuzz_support PUBLIC LINKER:--wrap=map_file,--wrap=unmap_file)

if(PARTITUR_FUZZ)
    target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)
else()
    # Sanitized copies of the parsers take the place of those in the layers. Unoptimized, they compile in seconds.
    file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${src}/base/*.c ${src}/model/*.c ${src}/format/*.c)
    list(FILTER parsers EXCLUDE REGEX "/remapping.c$")
    target_sources(fuzz_support PRIVATE replay.c ${parsers} ${src}/report/recovery/pieces.c ${src}/report/recovery/recovery.c)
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

# Two targets compile the files that they cover, and take the other commands' code from the executable. They replace the
# functions that would start programs.
add_library(fuzz_cli STATIC $<TARGET_OBJECTS:partitur>)
set_target_properties(fuzz_cli PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(fuzz_cli PUBLIC $<TARGET_PROPERTY:partitur,LINK_LIBRARIES>)
add_dependencies(fuzz_cli partitur)
function(cover target)
    list(TRANSFORM ARGN PREPEND ${src}/)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    target_sources(${target} PRIVATE ${sources})
    target_link_libraries(${target} PRIVATE fuzz_cli)
endfunction()
cover(fuzz_binary symbols/*.c cli/instrument/object_filter.c cli/run/target.c runtime/adapters/compiler/reach.c
      runtime/adapters/unwinding/rules.c)
cover(fuzz_commands cli/cube/*.c cli/run/forwarding.c cli/run/launch_line.c cli/instrument/build_command.c
      cli/instrument/pomp*.c runtime/adapters/openmp/directives.c runtime/adapters/preload/gate/environment.c)
target_link_options(fuzz_binary PRIVATE LINKER:--wrap=output_of,--wrap=run_and_wait)
target_link_options(fuzz_commands PRIVATE LINKER:--wrap=find_program,--wrap=inspect_target,--wrap=run_and_wait)

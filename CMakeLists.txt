cmake_minimum_required(VERSION 3.20)
project(Partitur VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so that build/bin works in place.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Installed files find their siblings from their own place, and other libraries where the build found them.
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN)
# CMake would pad the build tree's search path with empty entries, each of which means the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Let the installation find libraries outside the system's folders" ON)

option(PARTITUR_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections $<$<BOOL:${PARTITUR_WERROR}>:-Werror>)
# Fused multiplication and addition would round corrected timestamps differently from libotf2.
add_compile_options(-ffp-contract=off)
add_compile_definitions(_GNU_SOURCE PARTITUR_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--gc-sections)
include_directories(src include)

set(PARTITUR_SANITIZER "" CACHE STRING "address or thread; `scorep` then links that sanitizer into programs too")
if(PARTITUR_SANITIZER)
    add_compile_options(-fsanitize=${PARTITUR_SANITIZER} -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PARTITUR_SANITIZER})
    add_compile_definitions(SANITIZER_FLAG="-fsanitize=${PARTITUR_SANITIZER}")
endif()

option(PARTITUR_FUZZ "Instrument everything for libFuzzer (needs Clang)" OFF)
set(FUZZ_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
if(PARTITUR_FUZZ)
    add_compile_options(-O1 -fsanitize=fuzzer-no-link ${FUZZ_SANITIZERS})
    add_link_options(${FUZZ_SANITIZERS})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET otf2>=3.0)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/libiberty.h REQUIRED)
include_directories(SYSTEM ${STB_INCLUDE_DIR} ${IBERTY_INCLUDE_DIR})
include(cmake/mpi_libraries.cmake)

# Makes the static library partitur_<layer> from every C file in and below the current folder, generators aside.
function(add_layer layer)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/generator/[^/]*$")
    add_library(partitur_${layer} STATIC ${sources})
    target_link_libraries(partitur_${layer} PUBLIC ${ARGN})
endfunction()

# A layer includes only from those before it.
foreach(layer base machine model format symbols transport runtime analysis report cli)
    add_subdirectory(src/${layer})
endforeach()

include(cmake/explorer.cmake)
include(cmake/remapping.cmake)
include(cmake/shipped_files.cmake)
include(cmake/manuals.cmake)
include(cmake/shell_support.cmake)

option(PARTITUR_TESTS "Build the unit tests (needs cmocka)" OFF)
if(PARTITUR_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
endif()
if(PARTITUR_TESTS OR PARTITUR_FUZZ)
    add_subdirectory(tests/fuzz)
endif()

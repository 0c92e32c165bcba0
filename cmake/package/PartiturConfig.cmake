# find_package(Partitur) gives:
#
#   Partitur::headers   <scorep/SCOREP_User.h>, with macros that vanish
#   Partitur::user      the macros at work, and the runtime
#   partitur_instrument(<target> [<option of scorep>...])   compiles and links the target through scorep
get_filename_component(Partitur_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(Partitur_PREFIX "${Partitur_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET Partitur::user)
    add_executable(Partitur::scorep IMPORTED)
    set_target_properties(Partitur::scorep PROPERTIES IMPORTED_LOCATION "${Partitur_PREFIX}/bin/scorep")

    add_library(Partitur::headers INTERFACE IMPORTED)
    target_include_directories(Partitur::headers INTERFACE "${Partitur_PREFIX}/include")

    add_library(Partitur::user SHARED IMPORTED)
    set_target_properties(Partitur::user PROPERTIES IMPORTED_LOCATION "${Partitur_PREFIX}/lib/libpartitur.so"
                                                    INTERFACE_COMPILE_DEFINITIONS SCOREP_USER_ENABLE
                                                    INTERFACE_LINK_LIBRARIES Partitur::headers)
endif()

function(partitur_instrument target)
    get_target_property(scorep Partitur::scorep IMPORTED_LOCATION)
    set(launcher "\"${scorep}\"")
    foreach(option IN LISTS ARGN)
        string(APPEND launcher " \"${option}\"")
    endforeach()
    # These launchers, unlike <LANG>_LINKER_LAUNCHER, also apply to Fortran.
    set_target_properties(${target} PROPERTIES RULE_LAUNCH_COMPILE "${launcher}")
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL STATIC_LIBRARY)
        set_target_properties(${target} PROPERTIES RULE_LAUNCH_LINK "${launcher}")
    endif()
endfunction()

# Builds the modules and style sheets of src/report/web into partitur as they are. Nothing is bundled or compiled.
set(directory ${PROJECT_SOURCE_DIR}/src/report/web)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS ${directory}/*.js ${directory}/*.css ${directory}/*.html)

set(rows "")
foreach(path IN LISTS web_files)
    file(RELATIVE_PATH name ${directory} ${path})
    string(MAKE_C_IDENTIFIER web_${name} symbol)
    string(APPEND rows "WEB_FILE(${symbol}, \"${name}\", \"${path}\")\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/web_files.inc CONTENT "${rows}" @ONLY)

set_source_files_properties(src/report/page/web_files.c TARGET_DIRECTORY partitur_report PROPERTIES
                            OBJECT_DEPENDS "${web_files}" INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

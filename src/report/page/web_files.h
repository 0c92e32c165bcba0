/* The files of src/report/web, built in. */
#pragma once

struct web_file {
    const char *name; /* such as "shell/state.js" */
    const char *text;
};

/* In order of name. Ends with a file without one. */
extern const struct web_file web_files[];

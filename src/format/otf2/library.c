#include "format/otf2/library.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/printable.h"

static _Thread_local struct error first_complaint;

static OTF2_ErrorCode keep_complaint(void *context, const char *file, uint64_t line, const char *function,
                                     OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)context, (void)file, (void)line, (void)function;
    if (code > OTF2_SUCCESS && !*first_complaint.message) {
        char detail[512] = "";
        if (format)
            vsnprintf(detail, sizeof detail, format, arguments);
        char *shown = printable_copy(detail); /* It may quote the file. */
        error_format(&first_complaint, "%s (%s)", OTF2_Error_GetDescription(code), shown);
        free(shown);
    }
    return code;
}

void otf2_capture_errors(void)
{
    OTF2_Error_RegisterCallback(keep_complaint, NULL);
    *first_complaint.message = '\0';
}

bool otf2_succeeded(OTF2_ErrorCode code, struct error *error)
{
    if (code != OTF2_SUCCESS)
        error_format(error, "%s", *first_complaint.message ? first_complaint.message : OTF2_Error_GetDescription(code));
    *first_complaint.message = '\0';
    return code == OTF2_SUCCESS;
}

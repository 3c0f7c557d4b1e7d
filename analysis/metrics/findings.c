#include "metrics/findings.h"

#include "util/strings.h"

#include <string.h>

void findings_add(finding_list *findings, enum finding_level level, const char *code,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *bytes = string_format_list(format, arguments), *message = string_from_bytes(bytes);
    va_end(arguments);
    free(bytes);

    size_t place = 0;
    list_each (finding, *findings) {
        if (!strcmp(finding->message, message)) {
            free(message);
            return;
        }
        place += finding->level <= level;
    }
    size_t later = findings->count - place;
    (void)list_add(findings);
    struct finding *slot = &findings->at[place];
    memmove(slot + 1, slot, later * sizeof *slot);
    *slot = (struct finding){ code, level, message };
}

void findings_free(finding_list *findings)
{
    list_each (finding, *findings)
        free(finding->message);
    free(findings->at);
}

#include "findings/codes.h"

#include "util/strings.h"

#include <string.h>

#define FINDING_ENTRY(name, code, level, in_check) { code, LEVEL_##level, .message = NULL },
const struct finding finding_kinds[FINDING_KIND_COUNT] = { FINDING_KINDS(FINDING_ENTRY) };

#define CHECK_ENTRY(name, code, level, in_check) in_check,
static const enum { KEEP, DROP } in_check[FINDING_KIND_COUNT] = { FINDING_KINDS(CHECK_ENTRY) };

#define REPLACEMENT_ENTRY(cause, symptom) { FINDING_##cause, FINDING_##symptom },
static const struct {
    enum finding_kind cause, symptom;
} replacements[] = { FINDING_REPLACEMENTS(REPLACEMENT_ENTRY) };

void findings_remove(finding_list *findings, enum finding_kind kind)
{
    size_t kept = 0;
    list_each (finding, *findings)
        if (finding_is(finding, kind))
            free(finding->message);
        else
            findings->at[kept++] = *finding;
    findings->count = kept;
}

void findings_add(finding_list *findings, enum finding_kind kind, const char *format, ...)
{
    struct finding finding = finding_kinds[kind];
    va_list arguments;
    va_start(arguments, format);
    char *bytes = string_format_list(format, arguments);
    va_end(arguments);
    finding.message = string_from_bytes(bytes);
    free(bytes);
    findings_insert(findings, finding);
    for (size_t i = 0; i < COUNT_OF(replacements); i++)
        if ((kind == replacements[i].cause || kind == replacements[i].symptom) &&
            findings_have(*findings, replacements[i].cause))
            findings_remove(findings, replacements[i].symptom);
}

void findings_cost(finding_list *findings, enum finding_kind kind, double saving)
{
    list_each (finding, *findings)
        if (finding_is(finding, kind) && saving > finding->saving)
            finding->saving = saving;
}

bool finding_is(const struct finding *finding, enum finding_kind kind)
{
    return !strcmp(finding->code, finding_kinds[kind].code);
}

bool findings_have(finding_list findings, enum finding_kind kind)
{
    list_each (finding, findings)
        if (finding_is(finding, kind))
            return true;
    return false;
}

bool finding_is_kept_by_check(const struct finding *finding)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (finding_is(finding, kind) && finding->level == finding_kinds[kind].level)
            return in_check[kind] == KEEP;
    return true;
}

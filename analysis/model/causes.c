#include "model/causes.h"

#include "symbols/display_name.h"
#include "util/strings.h"

#include <string.h>

#define BOUND_WORD(name, word) word,
const char *const code_bound_names[CODE_BOUNDS] = { NULL, BOUNDS(BOUND_WORD) };

char *cause_label(const struct ranked_cause *cause)
{
    if (cause->file)
        return string_format("%s at %s:%d", cause->word, basename(cause->file), cause->line);
    char *name = cause->function ? display_name_fitted(cause->function, NAME_IN_SENTENCE) : NULL;
    char *label = string_format("%s%s%s", cause->word, name ? " in " : "", name ? name : "");
    free(name);
    return label;
}

const struct ranked_cause *causes_first_in_code(cause_list causes)
{
    list_each (cause, causes)
        if (!cause->is_verdict)
            return cause;
    return NULL;
}

void causes_free(cause_list *causes)
{
    list_each (cause, *causes) {
        free(cause->function);
        free(cause->file);
        free(cause->message);
    }
    free(causes->at);
    *causes = (cause_list){ 0 };
}

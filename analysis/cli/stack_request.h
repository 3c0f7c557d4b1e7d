/* The options of 'tacho report' that ask for stacks, or choose among them. */
#ifndef TACHO_CLI_STACK_REQUEST_H
#define TACHO_CLI_STACK_REQUEST_H

#include "render/formats.h"
#include "report/build.h"

/* As the user gave them, or NULL. */
struct stack_request {
    bool wants_tree;
    const char *callers_of, *rank, *thread, *phase;
};

bool stack_request_is_made(const struct stack_request *request, enum format format);

/* It refuses options that do not go together. GROUPINGS stands for --by job. */
void stack_request_check(const struct stack_request *request, enum format format,
                         enum grouping grouping);

/* As merge_records. It also fails if the choice holds no sample. */
int stack_request_build(struct report *report, const struct stack_request *request,
                        char *const *paths, size_t count, struct build_options options);

/* Returns 0, or an exit status after saying that no frame has the name. */
int stack_request_show_callers(const struct report *report, const char *name,
                               const struct render_options *options);

#endif

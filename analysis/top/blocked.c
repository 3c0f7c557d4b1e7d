#include "top/blocked.h"

#include "model/activities.h"
#include "model/elapsed.h"
#include "read/running.h"
#include "symbols/python_names.h"
#include "timeline/sleeps.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>
#include <sys/syscall.h>

/* Of the frames at one address, the innermost that is the user's. False if none is. */
static bool name_place(struct blockage *blockage, struct found_function found,
                       const struct source_place *place)
{
    for (size_t i = place ? place->frames.count : 0; i-- > 1;) {
        const struct source_frame *frame = &place->frames.at[i];
        if (!code_is_standard(frame->display_name, frame->defined.file)) {
            blockage->function = string_copy(frame->display_name);
            blockage->file = string_copy(frame->at.file);
            blockage->line = frame->at.line;
            return true;
        }
    }
    if (code_is_standard(found.function->display_name, NULL))
        return false;
    blockage->function = found_function_label(found);
    if (place && place->frames.count) {
        blockage->file = string_copy(place->frames.at->at.file);
        blockage->line = place->frames.at->at.line;
    }
    return true;
}

static void find_caller(struct blockage *blockage, const struct recording *recording,
                        uint32_t stack, struct function_finder *finder)
{
    const struct stack_node *owner = python_owner_of(recording, stack);
    if (owner) {
        const struct python_function *function = recording_python_function(recording, owner);
        blockage->function = python_label_of(function);
        blockage->line = python_does_imports(function) ? 0 : stack_node_python_line(owner);
        blockage->file = blockage->line ? string_from_bytes(function->file) : NULL;
        return;
    }
    for (const struct stack_node *node = recording_node(recording, stack); node;
         node = recording_node(recording, node->parent)) {
        if (node->kind != FRAME_CODE || node->runtimes)
            continue;
        struct found_function found = function_finder_at(finder, recording, node->address);
        if (found.function && !activity_of_module(found.module) &&
            name_place(blockage, found, function_finder_place(finder, recording, node->address)))
            return;
    }
}

/* In another PID namespace, the record's ids are not the ones that we see. */
struct blockage blockage_of(const struct recording *recording, const struct thread_log *log,
                            pid_t pid, struct function_finder *finder)
{
    const struct recorded_wait *wait = &log->totals.open_wait;
    struct task_state task = (uint32_t)pid == recording->process.pid
                                 ? running_task_state(pid, (pid_t)log->totals.tid)
                                 : (struct task_state){ .system_call = -1 };
    if (task.is_stopped)
        return (struct blockage){ "stopped", .seconds = NAN };
    if (!wait->start_ns)
        return task.system_call == SYS_futex
                   ? (struct blockage){ wait_call_name(CALL_futex), WAIT_LOCK, .seconds = NAN }
                   : (struct blockage){ 0 };
    struct blockage blockage = {
        wait_call_name(wait->call), sleeps_kind_of(recording, wait),
        .seconds = fmax((double)(int64_t)(recording->end_ns - wait->start_ns) / 1e9, 0)
    };
    find_caller(&blockage, recording, wait->stack, finder);
    return blockage;
}

char *blockage_words(const struct blockage *blockage)
{
    char *words = string_copy(blockage->call);
    if (blockage->function)
        string_append(&words, " in %s", blockage->function);
    if (blockage->file)
        string_append(&words, " (%s:%d)", basename(blockage->file), blockage->line);
    return words;
}

void blockage_free(struct blockage *blockage)
{
    free(blockage->function);
    free(blockage->file);
}

#include "sampling/thread_name.h"

#include "base/syscall.h"
#include "base/text.h"

#include <sys/prctl.h>

static _Atomic bool names_change;

void thread_names_will_change(void)
{
    names_change = true;
}

void thread_name_start(struct thread *thread)
{
    /* A new thread has its creator's name. */
    text_append(thread->record->name, sizeof thread->record->name, thread->inherited_name);
    if (!thread->inherited_name[0])
        thread_name_refresh(thread->record, true);
}

void thread_name_refresh(struct record_thread *record, bool thoroughly)
{
    if (thoroughly || names_change)
        sys_call(SYS_prctl, PR_GET_NAME, record->name);
}

void thread_name_read(struct record_thread *record)
{
    char text[sizeof record->name + 1];
    if (!text_read_numbered_file("/proc/self/task/", record->tid, "/comm", text, sizeof text))
        return;
    text[text_length(text) - 1] = '\0'; /* the newline */
    record->name[0] = '\0';
    text_append(record->name, sizeof record->name, text);
}

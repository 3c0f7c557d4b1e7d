#include "model/groups.h"

#include "util/strings.h"

#include <string.h>

enum { ROWS_ON_A_SCREEN = 16 };

struct member {
    char *group;
    const struct thread_report *thread;
};

char *groups_name_of(const struct report *report, size_t index, enum grouping grouping)
{
    const struct thread_report *thread = &report->threads.at[index];
    const struct process_report *process = report_process_of(report, index);
    const char *host = report->hosts > 1 ? process->host : "", *space = *host ? " " : "";

    if (grouping == BY_HOST)
        return string_copy(process->host);
    if (grouping == BY_RANK && process->under_rank >= 0)
        return string_format("rank %d%s%s", process->under_rank, *host ? " on " : "", host);
    if (grouping == BY_RANK)
        return string_format("%s%spid %u", host, space, process->pid);
    if (thread->socket < 0)
        return grouping == BY_CORE ? string_format("%s%scpu %u", host, space, thread->cpu)
                                   : string_format("%s%ssocket unknown", host, space);
    if (grouping == BY_SOCKET)
        return string_format("%s%ssocket %d", host, space, thread->socket);
    return string_format("%s%ssocket %d core %d", host, space, thread->socket, thread->core);
}

static int by_group(const void *a, const void *b)
{
    return strverscmp(((const struct member *)a)->group, ((const struct member *)b)->group);
}

group_reports groups_make(const struct report *report, enum grouping grouping)
{
    LIST(struct member) members = { 0 };
    group_reports groups = { 0 };
    struct group_report *group = NULL;
    struct window life = { 0, 0 };

    for (size_t i = 0; grouping != BY_THREAD && i < report->threads.count; i++)
        if (report->threads.at[i].is_busy)
            *list_add(&members) =
                (struct member){ groups_name_of(report, i, grouping), &report->threads.at[i] };
    list_sort(&members, by_group);
    list_each (member, members) {
        if (group && !strcmp(member->group, group->name)) {
            free(member->group);
        } else {
            group = list_add(&groups);
            group->name = member->group;
            group->place = member->thread->place;
            life = member->thread->life;
        }
        if (member->thread->place < group->place)
            group->place = member->thread->place;
        life = window_hull(life, member->thread->life);
        group->threads++;
        group->row.wall_s = window_length(life);
        tally_add(&group->row.tally, &member->thread->row.tally, 1);
        row_add_sleep(&group->row, &member->thread->row);
    }
    free(members.at);
    return groups;
}

static bool is_before(const void *group, const void *name)
{
    return strverscmp(((const struct group_report *)group)->name, name) < 0;
}

size_t groups_seek(group_reports groups, const char *name)
{
    return list_count_before(&groups, name, is_before);
}

void groups_free(group_reports *groups)
{
    list_each (group, *groups)
        free(group->name);
    free(groups->at);
}

enum grouping groups_default(const struct report *report)
{
    size_t busy = 0;
    list_each (thread, report->threads)
        busy += thread->is_busy;
    if (busy <= ROWS_ON_A_SCREEN || (report->hosts == 1 && report->ranks <= 1))
        return BY_THREAD;
    return report->hosts == 1 || (report->ranks && report->ranks <= ROWS_ON_A_SCREEN) ? BY_RANK
                                                                                      : BY_HOST;
}

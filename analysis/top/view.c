#include "top/view.h"

const char *const activity_names[] = { "ended", "idle", "unknown", "running" };

void live_view_free(struct live_view *view)
{
    list_each (run, view->runs) {
        list_each (thread, run->threads)
            free(thread->function);
        list_each (process, run->processes) {
            free(process->state.function);
            free(process->record);
        }
        free(run->threads.at);
        free(run->processes.at);
        report_free(&run->report);
    }
    free(view->runs.at);
    findings_free(&view->findings);
}

#include "render/html/labels.h"

#include "render/html/page.h"
#include "render/json_values.h"
#include "render/summary.h"

struct labels labels_begin(const struct report *report)
{
    return (struct labels){ report, json_array(), allocate(report->threads.count, sizeof(size_t)) };
}

json_t *labels_index_of(struct labels *labels, size_t thread)
{
    if (!labels->numbers[thread]) {
        json_array_append_new(labels->texts, json_text(summary_of_thread(labels->report, thread)));
        labels->numbers[thread] = json_array_size(labels->texts);
    }
    return json_integer((json_int_t)labels->numbers[thread] - 1);
}

json_t *labels_end(struct labels *labels)
{
    free(labels->numbers);
    return labels->texts;
}

#include "read/recording.h"

#include "shared/record.h"

bool module_contains(const struct loaded_module *module, uint64_t address)
{
    return address >= module->start && address < module->end;
}

const struct loaded_module *recording_module_at(const struct recording *recording, uint64_t pc)
{
    for (size_t i = recording->modules.count; i--;)
        if (module_contains(&recording->modules.at[i], pc))
            return &recording->modules.at[i];
    return NULL;
}

const struct python_function *recording_python_function(const struct recording *recording,
                                                        const struct stack_node *node)
{
    uint64_t number = node->address >> 32;
    const struct python_function *functions = recording->python_functions.at;
    return node->kind == FRAME_PYTHON && number < recording->python_functions.count &&
                   functions[number].name
               ? &functions[number]
               : NULL;
}

int recording_newest_format(void)
{
    return RECORD_VERSION;
}

void thread_log_free(struct thread_log *log)
{
    free(log->samples.at);
    free(log->calls.at);
    free(log->waits.at);
    free(log->credits.at);
}

void recording_free(struct recording *recording)
{
    list_each (log, recording->threads)
        thread_log_free(log);
    free(recording->threads.at);
    free(recording->notes.at);
    free(recording->regions.at);
    free(recording->modules.at);
    free(recording->symbols.at);
    free(recording->counted_code.at);
    list_each (graph, recording->graphs)
        free(graph->blocks.at);
    free(recording->graphs.at);
    free(recording->stack_nodes.at);
    free(recording->python_functions.at);
    free(recording->bytes);
    *recording = (struct recording){ 0 };
}

#include "read/recording.h"

void recording_free(struct recording *recording)
{
    list_each (log, recording->threads) {
        free(log->samples.at);
        free(log->calls.at);
        free(log->credits.at);
    }
    free(recording->threads.at);
    free(recording->notes.at);
    free(recording->regions.at);
    free(recording->modules.at);
    free(recording->header);
    *recording = (struct recording){ 0 };
}

#include "timeline/accounts.h"

#include "timeline/blas_sharing.h"
#include "timeline/coverage.h"
#include "timeline/duty.h"
#include "timeline/short_threads.h"

void history_settle_accounts(struct history *history)
{
    duty_account(history);
    coverage_judge(history);
    short_threads_account(history);
    blas_share_flops(history);
}

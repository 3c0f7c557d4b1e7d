#include "timeline/accounts.h"

#include "timeline/blas_sharing.h"
#include "timeline/coverage.h"
#include "timeline/duty.h"
#include "timeline/kernel_work.h"
#include "timeline/sleeps.h"

void history_settle_accounts(struct history *history)
{
    sleeps_list(history);
    kernel_work_place(history);
    kernel_work_add_untimed_io(history);
    duty_account(history);
    coverage_judge(history);
    blas_share_flops(history);
}

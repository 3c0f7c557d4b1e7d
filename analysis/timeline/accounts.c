#include "timeline/accounts.h"

#include "timeline/blas_sharing.h"
#include "timeline/coverage.h"
#include "timeline/duty.h"

void history_settle_accounts(struct history *history)
{
    duty_account(history);
    coverage_judge(history);
    blas_share_flops(history);
}

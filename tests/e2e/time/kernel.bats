#!/usr/bin/env bats
# Time in the kernel, I/O and memory.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/waits

# bats test_tags=slow
@test "page faults belong to the function that touched the memory, and the parts add up" {
    profile -i 4 -- sleeps faults
    time_holds 'def kernel_in($name): [0, (.kernel_times[] | select(.function == $name and .kind == "page-faults").seconds)] | add;
        (.total | (.system_s | near($own.system_s; 0.05)), (.page_faults | near($own.page_faults; 0.02))),
        kernel_in("touch") > 0.4 * $own.system_s, kernel_in("compute") < 0.1 * kernel_in("touch"),
        any(.kernel_times[]; .call == "munmap"),
        (.functions[] | select(.name | startswith("touch")) | .bound == "page-faults"),
        (.causes[] | select(.cause == "page-faults") | (.function | startswith("touch")), (.message | test("Reuse memory"))),
        (threads[], .phases[].threads[] | select(.wall_s > 0.1) | parts <= 1.001 * .wall_s),
        (threads[] | .wall_s as $wall | parts | near($wall; 0.001))'
    report --from 0.3 --to 0.7
    time_holds '(threads[] | parts | near(0.4; 0.001)), .total.system_s > 0.3 * .total.cpu_s,
        (.elapsed | [.user, .kernel, .queued, .stolen, .stopped, .asleep] | add | near(1; 0.001))'
}

# bats test_tags=slow
@test "bytes are each process's own, streams' too, without a child's or tacho's" {
    profile -- sleeps transfers
    time_holds '(.processes[0] | (.written_bytes - 8e6 | . >= 0, . < 100), .read_bytes == 8e6,
            (.bytes_per_write | near(8; 0.01)), .bytes_per_read >= 4000),
        (.processes[1] | .written_bytes == 4e6, .read_bytes == 0),
        ([.timeline[].written_bytes] | add | near(12e6; 0.001)),
        (.kernel_times[0] | .kind == "system-call", .call == "write", (.function | startswith("write_output")))'
    "$TACHO" report records >table
    says table "Wrote 12.0 MB at"
}

@test "bytes that bypass the wrappers come from the kernel, with samples or without" {
    local interval
    fixture bypassing_io -ldl
    for interval in 16 0; do
        profile -i $interval -- bash -c 'printf %9999999s >/dev/null; sleep 0.01; sleep 0.01; exec ./bypassing_io'
        holds '.processes[] | select(.command == "./bypassing_io") |
            (.written_bytes | near(4e6; 0.001)), .read_bytes < 20000, is_null("bytes_per_write")'
    done
}

# bats test_tags=slow
@test "resident memory rises and falls over time" {
    profile -- sleeps memory
    holds '[.timeline[].resident_bytes | values] | .[0] < 2e7, (max | near(2.05e8; 0.05)), .[-1] < 2e7'
    holds '.processes[0].max_swapped_bytes >= 0'
}

# bats test_tags=slow
@test "a job that sleeps on files is marked in the site's table and in its gauges" {
    SLURM_JOB_ID=7 profile -- sleeps syncs
    (($(jq '.sync_output * 100 | floor' out) > 45)) || skip "fsync hardly sleeps on this file system"
    time_holds '(.waits[0] | .kind == "file", .call == "fsync", .function == "sync_output"),
        (asleep_in("sync_output") | near($own.sync_output; 0.15))'
    "$TACHO" report --by job --format json records >jobs.json
    json=jobs.json holds '.jobs[0] | .io_share == ($run[0].elapsed.asleep_on.file | . * 1e3 | round / 1e3) or
        (.io_share | near($run[0].elapsed.asleep_on.file; 0.01)), .written_bytes > 8000,
        (.io_share < 0.4 or .verdicts == ["io-wait"])' --slurpfile run report.json
    "$TACHO" report --by job records | grep -E '^JOB .* IO% '
    "$TACHO" report --format prometheus records | grep -E '^tacho_job_io_wait_ratio\{.*\} 0\.'
}

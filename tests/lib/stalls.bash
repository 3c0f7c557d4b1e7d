# A hypervisor can stop a CPU for 100 ms, and the kernel may bill that to the running thread as its
# CPU time, with no stolen time at all. A brief program then did not run as its test meant it to.
# Such a run is void.

((${BATS_TEST_TRY_NUMBER:-1} == 1)) || cat "$BATS_FILE_TMPDIR/repeat" >&3

# unstalled COMMAND...: for a run that the tests of a file share, which no test can repeat. Runs the
# command a second and last time if ./records show a stall.
unstalled() {
    "$@"
    ! "$BUILD/tests/tools/find-stall" records || "$@"
}

# repeat_if_stalled CLAIMS: for claims that failed. If the test's own records show a stall, Bats runs
# the whole test a second and last time.
repeat_if_stalled() {
    local stall
    ((BATS_TEST_TRY_NUMBER == 1)) || return 0
    stall=$("$BUILD/tests/tools/find-stall" "$BATS_TEST_TMPDIR") || return 0
    echo "# repeated: $BATS_TEST_DESCRIPTION: $stall, and this failed: $(tr -s ' \n' ' ' <<<"$1")" \
        >"$BATS_FILE_TMPDIR/repeat"
    # shellcheck disable=SC2034 # Bats reads it
    BATS_TEST_RETRIES=1
}

# What timing the calls that can sleep costs, and how well their times agree with strace's.

benchmark system-calls 55 "a million system calls a second, and locks that never wait"
benchmark waits 60 "the sleep of real programs in their main call, over that of strace -w"

bench_system_calls() {
    local program=$PWD/system_calls none some steps
    cc -O2 -pthread -o "$program" "$ROOT/bench/programs/system_calls.c"
    none=$("$program" million 0) some=$("$program" million 1000)
    steps=$(jq -n "[1000 * (1000 - $none) / ($some - $none), 0] | max | round")
    share_a_core "a write and some work, ns" 11 "bare bare-again tacho" under_variant "$program" million "$steps"
    compare bare-again / bare
    compare tacho / bare ..1.05
    share_a_core "a free mutex around 20 multiplications, ns" 11 "bare bare-again tacho" \
        under_variant "$program" locks
    compare "bare-again tacho" - bare ..1.5
}

# wait_over_strace LABEL SYSTEM_CALLS CALL_REGEX COMMAND...: of the command's first process, in runs
# that take turns. strace's time in a call includes the kernel's work there, so that is added.
wait_over_strace() {
    for _ in $(rounds 5); do
        strace -w -c -e "trace=$2" -o summary "${@:4}" >out
        profile -- "${@:4}"
        "$TACHO" report --format json records/*."$(jq '.processes[0].pid' report.json)".*.tacho |
            jq --arg calls "$3" --argjson theirs "$(awk '$NF == "total" { print $2 }' summary)" \
                '[.waits[], .kernel_times[] | select(.call // "" | test($calls)).seconds] | add / $theirs'
    done | median "$1" 3 0.9..1.1
}

bench_waits() {
    need strace xz make awk dd /usr/bin/python3
    seq 3000000 >numbers
    printf 'all: 1 2 3\n%%:\n\t@xz -1 -c numbers >/dev/null\nnumbers Makefile: ;\n' >Makefile
    wait_over_strace "make, for its children" wait4 '^wait$' make -s
    wait_over_strace "awk, reading what xz packs" read '^read$' \
        awk 'BEGIN { while (("xz -2 -c numbers | od" | getline) > 0) n++; print n }'
    wait_over_strace "Python, in 200 sleeps of 5 ms" clock_nanosleep,pselect6 'sleep|select' \
        /usr/bin/python3 -c 'import time; [time.sleep(0.005) for _ in range(200)]'
    wait_over_strace "dd, writing through to the disk" write '^write$' \
        dd if=/dev/zero of=blocks bs=4M count=100 oflag=dsync status=none
}

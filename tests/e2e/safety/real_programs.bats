#!/usr/bin/env bats
# Real programs print the same and end the same under tacho, and are recorded.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load ../../lib/common

# unchanged [RUN_OPTION...] -- COMMAND...: it succeeds with the same stdout and stderr as bare.
unchanged() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    shift
    "$@" >bare.out 2>bare.err
    [[ -s bare.out || -s bare.err ]]
    rm -rf records
    ends_with 0 timeout 120 "$TACHO" run -q -o records "${options[@]}" -- "$@"
    diff bare.out out
    diff bare.err err
    report
    holds '.total.cpu_s > 0, (found("damaged-record") | not)'
}

# ran PATTERN: how many recorded commands match, as a jq filter.
ran() {
    echo "([.processes[] | select(.command | test(\"$1\"))] | length)"
}

python_pool() {
    need /usr/bin/python3
    local method
    for method in fork spawn forkserver; do
        unchanged "$@" -- /usr/bin/python3 -c '
import math, multiprocessing, sys
pool = multiprocessing.get_context(sys.argv[1]).Pool(2)
print(pool.map(math.fsum, [range(n, 2000000) for n in range(4)]))
pool.close()
pool.join()' "$method"
        holds '[.processes[] | select(.cpu_s > 0.02)] | length >= 2'
    done
}

node_workers() {
    need node
    unchanged "$@" -- node -e '
const { Worker } = require("worker_threads");
const sum = "let s = 0; for (let i = 0; i < 3e7; i++) s += Math.sin(i % 7) * 0.5; console.log(s)";
new Worker(sum, { eval: true }).on("exit", () =>
    console.log(require("child_process").execSync("echo child").toString()))'
    holds '.processes[0] | .complete, (.threads | length > 2), any(.threads[1:][]; .cpu_s > 0.02 and .ghz > 0.2)'
}

java_threads() {
    need java javac
    javac -d . "$PROGRAMS/runtimes/Sums.java"
    unchanged "$@" -- java -Xmx64m -cp . Sums
    holds '.processes[-1].complete, any(threads[]; .name == "summer" and .ghz > 0.2)'
}

# Stripped and with no build ID, so that only the mark in its data says that it is Go.
go_with_cgo() {
    need go
    GOCACHE=$BATS_FILE_TMPDIR/go-cache GOPATH=$PWD/go GOPROXY=off CGO_ENABLED=1 \
        go build -ldflags '-buildid= -s' -o sums "$PROGRAMS/runtimes/sums.go"
    unchanged "$@" -- ./sums
    holds '(threads | length > 2), .total.cpu_s > 0.05, .total.ghz > 0.2'
}

# openmp COMPILER
openmp() {
    need "$1"
    FIXTURE_CC=$1 fixture openmp -fopenmp || missing "$1's OpenMP library"
    unchanged -s parallel_sum -- ./openmp
    holds 'region("parallel_sum").threads | length == 3, all(.cpu_s > 0.05)'
}

# sanitizer COMPILER NAME COMPLAINT: a clean run stays clean, and a bug is still caught.
sanitizer() {
    need "$1"
    FIXTURE_CC=$1 fixture sanitized "-fsanitize=$2" || missing "$1's $2 sanitizer"
    ./sanitized || skip "$1's $2 sanitizer does not run on this kernel"
    unchanged -- ./sanitized
    holds '.processes[-1] | .complete, ([.threads[] | select(.cpu_s > 0.09 and .ghz > 0.2)] | length == 2)'
    local bare=0
    ./sanitized wrong 2>/dev/null || bare=$?
    ends_with "$bare" "$TACHO" run -q -o wrong -- ./sanitized wrong
    says err "$3"
}

@test "bash pipelines, subshells, traps and SIGPIPE" {
    unchanged -- bash -c '
        trap "echo trapped" USR1; kill -USR1 $$
        seq 200000 | sort -r | uniq | sha256sum
        yes | head -n 1; echo "${PIPESTATUS[@]}"
        diff <(echo a) <(echo b); (exit 3) & wait $!; echo "$? $(ls /proc/self/fd | wc -l)"'
    holds "$(ran '^(seq|sort|uniq|sha256sum|yes|head)') == 6"
}

# bats test_tags=slow
@test "a thousand short children leave small records" {
    profile -- bash -c 'for ((i = 0; i < 1000; i++)); do /bin/true; done'
    holds "$(ran '^/bin/true') == 1000"
    (($(du -sk records | cut -f1) < 32 * 1024))
}

@test "make with gcc" {
    need make gcc
    export VPATH=$PROGRAMS/common
    unchanged -- sh -c 'make -sBj2 CC=gcc CFLAGS="-O2 -D_GNU_SOURCE" team restless && cksum team restless'
    holds "$(ran '^[^ ]*/cc1 ') == 2"
}

@test "git" {
    need git
    export GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.org,DATE=2020-01-01T00:00:00Z}
    export GIT_CONFIG_GLOBAL=/dev/null
    unchanged -- sh -ec 'rm -rf one two; git init -qb main one; cd one; seq 50000 >numbers; git add .
        git commit -qm numbers; git gc -q; git clone -q --no-local . ../two; cd ../two
        git fsck; git log --stat; git grep -c 77'
    holds "$(ran 'git.* pack-objects') >= 2"
}

# bats test_tags=slow
@test "python with multiprocessing" {
    python_pool
}

# bats test_tags=slow
@test "python with multiprocessing, under --flops code" {
    python_pool --flops code
}

# bats test_tags=slow
@test "node" {
    node_workers
}

# bats test_tags=slow
@test "node, under --flops code" {
    node_workers --flops code
}

# bats test_tags=slow
@test "java" {
    java_threads
}

# bats test_tags=slow
@test "java, under --flops code" {
    java_threads --flops code
}

# bats test_tags=slow
@test "Go with cgo" {
    go_with_cgo
}

# bats test_tags=slow
@test "Go with cgo, under --flops code" {
    go_with_cgo --flops code
}

# Its runtime raises the exception only for a fault at an address in its own code.
@test "OCaml catches a stack overflow in hot arithmetic" {
    need ocamlopt
    cp "$PROGRAMS/runtimes/overflow.ml" .
    ocamlopt -o overflow overflow.ml
    ulimit -Ss 8192
    unchanged -- ./overflow
    says out "caught 3 overflows"
    [[ $HOSTTYPE != x86_64 ]] || holds '.total.flops > 0'
}

# bats test_tags=alone
@test "OpenMP with libgomp" {
    openmp gcc
}

# bats test_tags=alone
@test "OpenMP with libomp" {
    openmp clang
}

# bats test_tags=slow
@test "AddressSanitizer by gcc" {
    sanitizer gcc address heap-buffer-overflow
}

# bats test_tags=slow
@test "AddressSanitizer by clang" {
    sanitizer clang address heap-buffer-overflow
}

# bats test_tags=slow
@test "ThreadSanitizer by gcc" {
    sanitizer gcc thread "data race"
}

# bats test_tags=slow
@test "ThreadSanitizer by clang" {
    sanitizer clang thread "data race"
}

# bats test_tags=slow
@test "another preload, before ours and after it" {
    fixture team
    fixture other_preload -shared -fPIC -o other.so
    local order
    for order in "$PWD/other.so" "$PWD/other.so:$LIBTACHO" "$LIBTACHO:$PWD/other.so"; do
        LD_PRELOAD=$order TACHO_EXCLUDE=tacho "$TACHO" run -q -o records -- ./team 2 0.05 >out
        says out "the other preload saw 2 threads"
        report
        holds 'threads | length == 3, all(.cpu_s >= 0.045)'
        rm -r records
    done
}

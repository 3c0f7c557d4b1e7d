#!/usr/bin/env bats
# A thread's time inside a hooked function, against its own CPU clock.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../lib/common

setup_file() {
    fixtures_on_path uneven_calls
}

# own_times_match TOLERANCE ARGUMENT...: on one CPU, so that calls are often interrupted.
own_times_match() {
    profile -s work -- taskset -c "$(last_cpu)" uneven_calls "${@:2}"
    holds '[region("work").threads[] | select(.inside_s > 0)] as $rows |
        ($own | sort_by(-.inside_s)) as $own | ($rows | map(.tid)) == ($own | map(.tid)),
        (range(2) as $i | $rows[$i].inside_s | near($own[$i].inside_s; $tolerance))' \
        --slurpfile own out --argjson tolerance "$1"
}

@test "inside_s is a thread's own CPU time in long calls" {
    own_times_match 0.1 5 2000000
}

@test "inside_s is a thread's own CPU time in calls far shorter than a sample" {
    own_times_match 0.15 5000 2000
}

@test "inside_s leaves out brief sleeps within the calls, and only those" {
    own_times_match 0.2 500 20000 nap
}

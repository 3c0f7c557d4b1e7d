#!/usr/bin/env bats
# Record files of each format version, which every later tacho must read to the same figures.
# They were taken on a 2-core Zen 3 guest with no PMU:
#
#   regions  tacho run -s dgesv_,solve,fill -- ./linpack 1500 2000
#   simpmu   simpmu --cpu skx --ghz 3.1 --unhalted 0.8 --mflops 20000 --
#                tacho run -- ./kernels triad 0.3          (its counts are simulated)
#   killed   tacho run -- ./kernels nbody 20, ended by SIGKILL and cut to its used bytes
#
# Those are of version 1. regions-v2 and simpmu-v2 are the same commands in version 2, and:
#
#   code-v2  tacho run --flops code -- ./kernels nbody 0.3
#   names-v2 tacho run -- ./stages 100 600, built with -O1 -g; it has symbols, and saved names
#   loops-v2 tacho run -i 16 -- ./loop_kinds 1200, built with -O3 -g; it has a graph
#   python-v2 tacho run --flops blas -- python3 products.py multiply, on a Zen 5
#
# Those in causes/ are read by unit/command/causes_test.c.

load ../../lib/common

recording() {
    cp -r "$TESTS/recordings/$1" records
    shift
    report "$@"
}

@test "a recording with regions has its FLOPs, calls and clock" {
    recording regions
    holds '.processes[] | .host == "node1" and .command == "./linpack 1500 2000" and .complete'
    holds '.processes[].nominal_ghz | near(2.4454; 0.001)'
    holds 'threads | length == 2'
    holds '.total | (.ghz | near(2.9955; 0.001)) and .ghz_source == "probe" and .unhalted == null'
    holds '.total | (.cpu_s | near(0.8851; 0.001)) and (.wall_s | near(0.7351; 0.001))'
    # 2n^3/3 + 2n^2 for both sizes
    holds '.total, region("dgesv_"), region("solve") | .flops | near(7595833333; 1e-6)'
    holds '.total.flops_source == "blas"'
    holds 'region("dgesv_") | .calls == 2 and (.threads | length == 2)'
    # The times that the program printed
    holds 'region("dgesv_").wall_s | near(0.0807 + 0.1736; 0.02)'
    holds 'message("symbol-not-found") | startswith("fill ")'
}

@test "a recording of version 1 has whole counts for its BLAS calls" {
    recording regions
    holds 'region("dgesv_") | .flops_bound == null, .flops_coverage == 1'
    holds '.efficiency | .flops_bound == null, .share_of_peak > 0'
    # The program fills its matrices outside any call.
    holds '.total.flops_bound == "lower"'
}

@test "a window around one recorded solve has that solve's FLOPs" {
    recording regions --from 0.3
    holds '.total.flops | near(5341333333; 1e-6)'
    holds 'region("dgesv_").calls == 1'
}

@test "a recording under simpmu has the simulated rates" {
    recording simpmu
    holds '.total | (.ghz | near(3.1; 0.001)) and .ghz_source == "ref-cycles"'
    holds '.total | (.flops / .cpu_s | near(20e9; 0.02)) and .flops_source == "counters"'
    holds '.total | (.ipc | near(2; 0.001)) and (.unhalted * .wall_s / .cpu_s | near(0.8; 0.03))'
    holds '.efficiency | .precision == "double" and .peak_flops_per_cycle == 32'
}

@test "a recording of a killed run reaches to its last sample" {
    recording killed
    holds 'found("incomplete") and (.processes[].complete | not)'
    holds '.total | (.cpu_s | near(0.9901; 0.001)) and .samples == 99'
    holds '.total.flops == null and found("no-flops")'
}

@test "a version 2 recording with regions has the FLOPs and times that its program printed" {
    recording regions-v2
    holds '.processes[] | .command == "./linpack 1500 2000" and .complete'
    holds '.total | (.ghz | near(3.0657; 0.001)) and (.cpu_s | near(0.8474; 0.001)) and .samples == 51'
    holds '.total, region("dgesv_"), region("solve") | .flops | near(2281500000 + 5381333333; 1e-6)'
    holds 'region("dgesv_") | .calls == 2 and (.wall_s | near(0.0814 + 0.2010; 0.02))'
    holds 'message("symbol-not-found") | startswith("fill ")'
}

@test "a version 2 recording under simpmu has the simulated rates" {
    recording simpmu-v2
    holds '.total | (.ghz | near(3.1; 0.001)) and .ghz_source == "ref-cycles"'
    holds '.total | (.flops / .cpu_s | near(20e9; 0.02)) and (.ipc | near(2; 0.001))'
}

@test "a version 2 recording of counted code has the FLOPs that its program printed" {
    recording code-v2
    holds '.total | (.flops | near(2189426688; 0.01)) and .flops_source == "code"'
    holds '.total.flops_coverage | near(0.9838; 0.001)'
}

@test "a recording has its names, from the saved ones or else from its own symbols" {
    recording names-v2
    holds '[.functions[:2][] | .name, .line] == ["solve", 18, "prepare", 10]'
    rm records/tacho-names.json
    report
    holds '[.functions[:2][] | .name, .line] == ["solve", null, "prepare", null]'
}

@test "a recording has its counted loops, with no program and no saved names" {
    recording loops-v2
    holds '[.loops[] | [.function, .address, .flops, .trips]] ==
        [["relax", 4744, 1388625200, 100], ["relax", 4664, 69431280, 20]]'
}

@test "a recording has its Python functions and lines, with no script" {
    recording python-v2
    holds '.functions[] | select(.language == "python" and .name == "multiply") | .line == 10,
        [.lines[] | select(.flops != null) | [.line, .flops]] == [[13, 3840e6], [15, 48e6], [16, 48e4]]'
}

@test "a recording whose program is gone says so, and joins no addresses" {
    recording code-v2
    holds 'message("binary-missing") | contains("kernels")'
    holds '[.functions[:2][].name] == ["+0x1c98", "+0x1c9c"]'
}

@test "recordings of both versions merge" {
    mkdir records
    cp "$TESTS"/recordings/regions{,-v2}/*.tacho records
    report_every_run
    holds 'region("dgesv_") | .calls == 4 and (.flops | near(7595833333 + 7662833333; 1e-6))'
}

@test "a truncated recording is named, and the one beside it is reported" {
    cp -r "$TESTS/recordings/simpmu" records
    head -c 3000 "$TESTS"/recordings/regions/*.tacho >records/cut.tacho
    report
    holds 'message("damaged-record") | contains("cut.tacho is left out: it is truncated")'
    holds '.total.ghz | near(3.1; 0.001)'
}

#!/usr/bin/env bats
# A record directory keeps its names, whatever becomes of the files that ran.

load ../../lib/common

# A sample can fall in main, so a run must be long enough for one to be well under this share.
has_both_functions() {
    holds '([.functions[] | select(.share > 0.05).name] | sort) == ["prepare", "solve"]'
    holds 'found("binary-missing") or found("binary-changed") | not'
}

@test "a directory that has moved reports the same once its program is gone" {
    fixture stages -g
    "$TACHO" run -o first -- ./stages 200 600 2>err
    cp -r first records
    "$TACHO" report --all --format json first >expected.json
    rm -r stages first
    report --all
    cmp expected.json report.json
    has_both_functions
    holds '.functions[] | select(.name == "solve") | .line == 18, (.file | endswith("stages.c"))'
    [[ $(stat -c %a records/tacho-names.json) == 600 ]]
    "$TACHO" report --all --format json records/* | cmp - expected.json
}

# bats test_tags=slow
@test "a rebuilt program never lends its names, and a run with no report keeps its own" {
    local id
    for id in sha1 none; do
        rm -rf records after
        fixture stages "-Wl,--build-id=$id"
        "$TACHO" run -q -o records -- ./stages 200 600
        fixture stages "-Wl,--build-id=$id" -Dprepare=impost
        report
        has_both_functions
        "$TACHO" run -q -o after -- ./stages 200 600
        "$TACHO" compare --format json records after >report.json
        holds '[.functions[] | select(.only_in) | .name + " " + .only_in] | sort == ["impost B", "prepare A"]'
        holds '.functions[] | select(.name == "solve") | .a.cpu_s > 0, .b.cpu_s > 0'
    done
}

@test "a stripped program that is gone keeps its functions apart" {
    fixture stages -s
    "$TACHO" run -q --flops off -o records -- ./stages 200 600
    rm stages
    report
    holds '[.functions[] | select(.module == "stages" and .share > 0.05)] | length == 2'
    holds '[.functions[:2][].share] | add > 0.9'
    holds 'found("binary-missing") | not'
}

@test "a library that is deleted while it runs has its names" {
    fixture stages -shared -fPIC -Dmain=run_stages -o libstages.so
    cat >caller.c <<<'int unlink(const char *), run_stages(int, char **);
        int main(int count, char **words) { return unlink("libstages.so") || run_stages(count, words); }'
    cc caller.c "$PWD/libstages.so" -o caller
    profile -- ./caller 200 600
    has_both_functions
}

@test "a program in a container has its names" {
    unshare -rm true || skip "there are no user namespaces"
    mkdir image opt
    fixture stages -o image/stages
    "$TACHO" run -o records -- unshare -rm sh -c 'mount --bind image opt && exec opt/stages 200 600' 2>err
    report
    has_both_functions
}

# bats test_tags=slow
@test "a launch saves its names once, and they serve every rank" {
    fixture stages
    PMIX_RANK=0 "$TACHO" run -o records -- ./stages 150 0
    PMIX_RANK=2 "$TACHO" run -o records -- ./stages 0 400
    rm stages
    [[ $(grep -lF solve records/*.tacho | wc -l) == 1 ]]
    report
    has_both_functions
}

# bats test_tags=slow
@test "names that could not be saved are said to be lost, and are not taken for other functions" {
    fixture stages
    "$TACHO" run -q -o whole -- ./stages 200 600
    PMIX_RANK=2 "$TACHO" run -o records -- ./stages 200 600
    fixture stages -Dprepare=impost
    report --all
    holds 'message("binary-changed") | contains("/stages ")'
    holds '.functions[] | select(.module == "stages") | (.name | startswith("+0x"))'
    rm stages
    report
    holds 'message("binary-missing") | contains("/stages ")'
    [[ $HOSTTYPE != x86_64 ]] || holds '[.functions[] | select((.flops // 0) > 1e8 and .share > 0.2)] | length == 1'
    "$TACHO" compare --format json records whole >report.json
    holds '[.functions[] | select(.module == "stages") | .name, .only_in] == ["stages (all)", null]'
}

# bats test_tags=slow
@test "a damaged file of names is replaced, a newer one is kept, and a failure to save is said" {
    fixture stages
    profile -- ./stages 200 600
    cp records/tacho-names.json whole
    local damage
    for damage in '' '{"schema": 1, "modules": [7, {"path": "a", "build": "b", "functions": [{"start": -1}]}]}'; do
        echo "$damage" >records/tacho-names.json
        report
        has_both_functions
        cmp whole records/tacho-names.json
    done
    echo '{"schema": 2}' | tee newer >records/tacho-names.json
    report
    cmp newer records/tacho-names.json
    rm records/tacho-names.json
    (ulimit -f 0 && "$TACHO" report records) | cat >out
    says out names-not-saved
    [[ $(echo records/*) == *.tacho && $(echo records/*) != *names* ]]
}

# bats test_tags=slow
@test "LAMMPS's names are small" {
    need lmp
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo
    profile -- lmp -in "$TESTS/apps/lammps.in" -log none
    grep -q PairLJCut records/tacho-names.json
    (($(du -sk records | cut -f 1) < 1000))
}

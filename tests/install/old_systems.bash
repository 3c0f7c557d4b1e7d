# The cases of tests/install/run that work in a root with Red Hat's own build of an older glibc.
# shellcheck disable=SC2034,SC2154 # enter, prefix, source_root and work are shared with that script

sysroot_of() {
    "$source_root/tests/old-glibc/with" "$1" root
}

# compiler_for VERSION COMPILER: a command line.
compiler_for() {
    local sysroot
    sysroot=$(sysroot_of "$1")
    echo "$2 --sysroot=$sysroot -B$sysroot/usr/lib64 -L$sysroot/usr/lib64 -L$sysroot/lib64"
}

# compile_for VERSION ARGUMENT...
compile_for() {
    local compiler
    read -ra compiler <<<"$(compiler_for "$1" gcc)"
    quietly "${compiler[@]}" -O2 -D_GNU_SOURCE "${@:2}"
}

# make_old_root VERSION DIRECTORY: it has that glibc, busybox, and LINPACK in /tmp.
make_old_root() {
    local sysroot
    "$source_root/scripts/install-packages" install
    sysroot=$(sysroot_of "$1")
    mkdir -p "$2"/{bin,lib64,usr/lib64,proc,sys,dev,tmp}
    chmod 1777 "$2/tmp"
    cp -L "$sysroot"/lib64/*.so.* "$2/lib64"
    cp "$(command -v busybox)" "$2/bin"
    compile_for "$1" -o "$2/bin/cat" "$source_root/tests/install/cat.c"
    "$2/bin/busybox" --install "$2/bin"
    compile_for "$1" -o "$2/tmp/linpack" "$source_root/tests/workloads/linpack.c" \
        "$(gcc -print-file-name=libopenblas.a)" -lm -lpthread
}

is_complete() {
    local library package script
    for library in "$1"/lib/tacho/*; do
        package=$(awk -v name="${library##*/}" '$1 == name { print $2 }' "$1/share/licenses/CONTENTS")
        [[ $package && $(find "$1/share/licenses/$package" -type f -size +0) ]] ||
            fail "$library has no licence text"
    done
    grep -q 'Hewlett-Packard' "$1"/share/licenses/libpfm4/* || fail "libpfm has no licence text"
    for script in tacho-job tacho-collect; do
        [[ -x $1/bin/$script ]] || fail "the bundle lacks $script"
    done
}

# The program also has libraries of the same names, on LD_LIBRARY_PATH. They would not serve tacho.
keeps_its_libraries_to_itself() {
    local name own=(libelf.so.1 libjansson.so.4 libpfm.so.4)
    compile_for 2.28 -o "$root/tmp/finds" "$source_root/tests/install/finds_libraries.c" -ldl
    mkdir "$root/tmp/own"
    for name in "${own[@]}"; do
        compile_for 2.28 -shared -o "$root/tmp/own/$name" -x c /dev/null
    done
    local run=(tacho run -q -o sought -e perf::TASK-CLOCK --flops code --symbols main)
    local worked='threads[0].events["perf::TASK-CLOCK"] > 0, region("main").calls == 1'

    as_user "${run[@]}" ./finds "${libraries[@]}" >found
    [[ ! -s found ]] || fail "the program found the bundle's $(cat found)"
    holds sought "$worked"
    as_user LD_LIBRARY_PATH=/tmp/own "${run[@]}" ./finds "${own[@]}" >found
    [[ $(cat found) == "$(printf '/tmp/own/%s\n' "${own[@]}")" ]] ||
        fail "in place of its own libraries, the program found $(cat found)"
    holds sought "$worked"
}

# The library finds Zydis only when it first needs it, by when the program may be elsewhere.
can_be_preloaded_by_a_relative_path() {
    echo 'int chdir(const char *); __attribute__((constructor)) void leave(void) { chdir("/"); }' >leave.c
    compile_for 2.28 -DREAL=double -o "$root/tmp/leaves" leave.c \
        "$source_root/tests/workloads/kernels.c" -lm
    as_user LD_PRELOAD="${prefix#/tmp/}/lib/libtacho.so" TACHO_OUTPUT=/tmp/relative \
        ./leaves nbody 0.5 >solve
    holds relative ".total.flops | near($(jq .flops solve); 0.25)"
}

# These need bash, so they run outside the root.
batch_scripts_work() {
    local enter=() prefix=$1 recipe
    as_user tacho-job -o job ./linpack 1000 >/dev/null 2>said
    holds job '.total.flops > 0'

    recipe=$(grep '^sed -i .*slurm-task' "$source_root/docs/install.md")
    (cd "$prefix" && eval "$recipe")
    as_user SLURM_JOB_ID=1 "$prefix/share/tacho/slurm-task-prolog" >said
    says said "LD_PRELOAD=$prefix/lib/libtacho.so"
    ! grep -r /opt/tacho "$prefix"/share/{tacho,modulefiles} || fail "a path was not relocated"
}

case_bundle() {
    local root=$work/bundle-root tarball=${BUNDLE:-} prefix=/nowhere libraries
    local enter=(in_root "$root" 65534:65534)
    if [[ ! $tarball ]]; then
        quietly "$source_root/scripts/bundle"
        tarball=$(tail -n 1 "$work/log")
    fi
    make_old_root 2.28 "$root"
    install -m 644 "$tarball" "$root/tmp/bundle.tar.gz"
    as_user tar -xzf bundle.tar.gz
    prefix=/tmp/$(basename "$root"/tmp/tacho-*)
    is_complete "$root$prefix"
    mapfile -t libraries < <(ls "$root$prefix/lib/tacho")

    as_user tacho --version >said
    says said 'PAPI 7.2'
    says said 'glibc 2.28'
    main_job "$prefix"
    as_user tacho check --format json >checked || (($? == 1)) || fail "tacho check in the bundle"
    jq -e '.measures | [.papi, .clock, .hooks] | all(.available)' checked >/dev/null ||
        fail "tacho check misses an ability: $(jq .measures checked)"
    as_user tacho run -q -o environment cat /proc/self/environ | tr '\0' '\n' >said
    says said LD_PRELOAD=
    ! grep LD_LIBRARY_PATH said || fail "the program's library path was changed"
    keeps_its_libraries_to_itself
    can_be_preloaded_by_a_relative_path

    as_user mv "$prefix" "/tmp/moved bundle"
    prefix="/tmp/moved bundle"
    rm -rf "$root"/tmp/{maps,blas,code,preloaded}
    main_job "$prefix"
    as_user tacho run -q -o spaced ./finds "${libraries[@]}" >found
    [[ ! -s found ]] || fail "under a path with a space, the program found $(cat found)"

    mv "$root$prefix" "$work/unpacked-bundle"
    batch_scripts_work "$work/unpacked-bundle"
}

# like_red_hat GLIBC: conda-forge's nearest versions stand for the libraries of RHEL 9.
like_red_hat() {
    local root=$work/red-hat-$1 conda=$work/red-hat-libraries compiler
    local enter=(in_root "$root" 65534:65534) papi=${PAPI_PREFIX:-$conda}
    make_old_root "$1" "$root"
    if [[ ! -d $conda ]]; then
        CONDA_OVERRIDE_GLIBC=2.28 quietly micromamba create -y -p "$conda" --override-channels \
            -c conda-forge papi elfutils=0.187 jansson=2.14 util-linux=2.36 zlib xz
        ln -s /usr/include/libiberty "$conda/include"
        ln -s "$(gcc -print-file-name=libiberty.a)" "$conda/lib"
    fi
    compiler="$(compiler_for "$1" gcc-11) -L$conda/lib -idirafter $conda/include"
    CC="$compiler -Wl,-rpath-link,$conda/lib:$root/lib64" DESTDIR=$root \
        PKG_CONFIG_LIBDIR=$papi/lib/pkgconfig:$conda/lib/pkgconfig \
        build_and_install "$source_root" /usr --libdir lib64 --werror --fatal-meson-warnings
    cp -a "$conda"/lib/*.so* "$root/usr/lib64"
    rm "$root"/usr/lib64/lib{papi,pfm}.so*
    cp -a "$papi"/lib/lib{papi,pfm}.so* "$root/usr/lib64"
    job_without_zydis /usr 'Zydis was not found'
}

case_rhel8() {
    like_red_hat 2.28
}

case_rhel9() {
    like_red_hat 2.34
}

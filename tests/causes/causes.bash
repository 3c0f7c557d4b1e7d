# Programs that are slow for one known reason each. The head of each names its cause, the function that
# has it, and the commands that build it with and without the fix. A comment "here" marks the line.

CAUSE_SOURCES=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# cause_names: prints them all.
cause_names() {
    local source
    for source in "$CAUSE_SOURCES"/*.{c,cpp,f90}; do
        basename "${source%.*}"
    done
}

# build_cause NAME: builds it, without its fix, as ./NAME.
build_cause() {
    local sources=("$CAUSE_SOURCES/$1".*) command
    command=$(sed -n 's/^[ *!]* build: //p' "${sources[0]}")
    INPUT=${sources[0]} sh -c "$command" && mv prog "$1"
}

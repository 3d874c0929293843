# shellcheck shell=bash
# Sourced by the scripts here. Each works in a folder of its own under build-ci/, and exits with 0,
# with 77 where it cannot run, or with anything else for a failure.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
work=$root/build-ci
jobs=${JOBS:-$(nproc)}
export MAKEFLAGS="-s -j$jobs"
export CONFIG_SHELL=/bin/sh # libtool runs for each file, and starts twice as fast under dash
export PATH=$PATH:$work/bin

# The CUDA Toolkit, or else the headers that `install` fetches. configure looks here first.
export CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}
[[ -f $CUDA_HOME/include/cuda.h && -d $CUDA_HOME/include/nvtx3 ]] || CUDA_HOME=$work/cuda

skip() {
    echo "$*"
    exit 77
}

# Leaves the shell in an empty build-ci/NAME.
fresh_folder() {
    [[ ! -d $work/$1 ]] || chmod -R u+w "$work/$1"
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1"
    cd "$work/$1"
}

generate_configure() {
    [[ -f $root/configure ]] || "$root/.ci/generate"
}

# configure_in NAME OPTION... leaves the shell in that new build.
configure_in() {
    generate_configure
    fresh_folder "$1"
    shift
    "$root/configure" --quiet --enable-werror --disable-dependency-tracking "$@"
}

# Like configure_in, but it fails where the CUDA or the NVTX code would be left out.
configure_with_cuda_in() {
    configure_in "$@" --with-cuda="$CUDA_HOME"
    grep -q '^#define HAVE_NVTX' config.h || {
        echo "found no NVTX headers in $CUDA_HOME"
        exit 1
    }
}

# The files of the project that match the patterns, committed or not.
sources() {
    git -C "$root" ls-files --cached --others --exclude-standard -- "$@"
}

# The scripts whose first line names one of the interpreters, such as "sh|bash".
scripts_for() {
    (cd "$root" && sources '*' | xargs grep -sInE -m 1 "^#!.*[/ ]($1)\$" | sed -n 's/:1:.*//p')
}

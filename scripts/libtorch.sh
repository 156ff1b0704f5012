#!/usr/bin/env bash
# Prints the folder of a libtorch that gridsmith can link, and fetches one first if need be.
#
#   LIBTORCH, LIBTORCH_USE_PYTORCH   use your own libtorch, or the active Python's PyTorch
#   GRIDSMITH_TORCH=cpu|cuda         the build to fetch (default: cuda where the NVIDIA driver and a card can run it)
#   GRIDSMITH_CACHE                  where to keep it (default: ~/.cache/gridsmith)
set -euo pipefail

version=2.15.0 # tch 0.27 links this version and no other
cuda_runtime='cuda-toolkit[cudart,cupti]==13.2.2'
wheel_python=3.11 # the wheel asks for this, though none of its Python is used
least_glibc=2.28 least_driver=580 least_card=7.5
[ "$(uname -m)" != aarch64 ] || least_card=8.0
least_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "$0")/../Cargo.toml")

say() { echo "gridsmith set-up: $*" >&2; }
fail() { say "$@"; exit 2; }
need() { command -v "$1" >/dev/null || fail "$1 is missing. $2"; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }
check_version() {
    [ "${1%%+*}" = "$version" ] ||
        fail "$2 is version $1, but gridsmith needs $version. Install that, or unset $3 to have it fetched."
}

need cargo "Install Rust from https://rustup.rs."
rust=$(cargo --version | cut -d ' ' -f 2)
at_least "$rust" "$least_rust" || fail "Rust is version $rust, and gridsmith needs $least_rust. Install it from https://rustup.rs."
read -ra compiler <<<"${CXX:-c++}"
need "${compiler[0]}" "Install a C++ compiler, such as with: apt install g++"
echo '#include <concepts>
static_assert(std::integral<int>);' | "${compiler[@]}" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null ||
    fail "${compiler[*]} cannot compile C++20, which libtorch's headers need. Install g++ 11 or later, and name it in CXX."

if [ -n "${LIBTORCH_USE_PYTORCH:-}" ]; then
    need python3 "Install Python, or unset LIBTORCH_USE_PYTORCH."
    found=$(python3 -c 'import torch; print(torch.__version__, torch.__path__[0])' 2>/dev/null) ||
        fail "LIBTORCH_USE_PYTORCH is set, but python3 cannot import torch. Unset it, or under Python $wheel_python or later run: pip install torch==$version"
    check_version "${found%% *}" "Python's PyTorch" LIBTORCH_USE_PYTORCH
    echo "${found#* }"
    exit
fi

if [ -n "${LIBTORCH:-}" ]; then
    header=$LIBTORCH/include/torch/csrc/api/include/torch/version.h
    [ -f "$header" ] && [ -d "$LIBTORCH/lib" ] ||
        fail "LIBTORCH=$LIBTORCH does not hold libtorch's include/ and lib/. Correct it, or unset it to have libtorch fetched."
    found=$(cat "$header" "$LIBTORCH/include/torch/headeronly/version.h" 2>/dev/null |
        awk '$1 == "#define" && $2 ~ /^TORCH_VERSION_(MAJOR|MINOR|PATCH)$/ { printf "%s%s", dot, $3; dot = "." }' || true)
    check_version "$found" "The libtorch in $LIBTORCH" LIBTORCH
    echo "$LIBTORCH"
    exit
fi

# Prints cuda if the driver and a card can run that build, which takes gigabytes, and else cpu.
usable_flavour() {
    local driver card
    driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | head -n 1) ||
        driver=$(grep -oE '[0-9]{3}\.[0-9.]+' /proc/driver/nvidia/version 2>/dev/null | head -n 1) || driver=
    card=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -xE '[0-9]{1,2}\.[0-9]' | sort -V | tail -n 1) ||
        card=$least_card
    if [ -z "$driver" ]; then
        echo cpu
    elif ! at_least "$driver" "$least_driver"; then
        say "The NVIDIA driver is $driver, and the CUDA build needs $least_driver, so this is the CPU build. Update the driver to use the GPU."
        echo cpu
    elif ! at_least "$card" "$least_card"; then
        say "The GPU's compute capability is $card, and the CUDA build needs $least_card, so this is the CPU build."
        echo cpu
    else
        echo cuda
    fi
}

flavour=${GRIDSMITH_TORCH:-$(usable_flavour)}
case $flavour in cpu | cuda) ;; *) fail "GRIDSMITH_TORCH is '$flavour'; it must be cpu or cuda." ;; esac
cache=${GRIDSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gridsmith}
home=$cache/libtorch-$version-$flavour

# What libtorch_cpu.so in a folder needs, as "NAME => PATH" or "NAME => not found".
needed_in() { LD_LIBRARY_PATH=$1 ldd "$1/libtorch_cpu.so"; }
is_whole() { [ -f "$1/build-version" ] && [ -f "$1/lib/libtorch_cpu.so" ] && [[ $(needed_in "$1/lib") != *"=> not found"* ]]; }

fetch() {
    [ "$(uname -s)" = Linux ] ||
        fail "libtorch is fetched only on Linux. Run 'pip install torch==$version' and set LIBTORCH_USE_PYTORCH=1."
    local glibc work=$home.partial
    glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null | cut -d ' ' -f 2) || glibc=0
    at_least "$glibc" "$least_glibc" ||
        fail "libtorch needs glibc $least_glibc, and this system has $glibc. Without the networks, this works: cargo build --release --no-default-features"
    need python3 "Install Python 3, with pip."
    python3 -m pip --version >/dev/null 2>&1 || fail "pip is missing. Install it, such as with: apt install python3-pip"
    echo "Fetching libtorch $version ($flavour) into $home. This happens once." >&2
    rm -rf "$work"
    mkdir -p "$work"/{wheels,unpacked,all,libtorch/lib,libtorch/licenses}
    download() {
        python3 -m pip download --quiet --disable-pip-version-check --python-version "$wheel_python" --only-binary :all: \
            --dest "$work/wheels" "$@" >&2 ||
            fail "pip could not fetch ${*: -1}, for the reason above. Run this again to retry."
    }
    if [ "$flavour" = cuda ]; then
        download "torch==$version"
    else
        # The Linux wheel is the CUDA build, whose CPU library still names two small CUDA libraries.
        download --no-deps "torch==$version"
        download "$cuda_runtime"
    fi
    for wheel in "$work"/wheels/{torch-,nvidia}*.whl; do
        [ ! -f "$wheel" ] || python3 -m zipfile --extract "$wheel" "$work/unpacked"
    done
    (cd "$work/unpacked" && find . -ipath '*.dist-info/*licen*' -type f -exec cp --parents -t ../libtorch/licenses {} +)
    mv "$work/unpacked/torch/include" "$work/libtorch"
    find "$work/unpacked" -type f -name 'lib*.so*' ! -name libtorch_python.so -exec mv -n -t "$work/all" {} +
    if [ "$flavour" = cuda ]; then
        mv "$work"/all/* "$work/libtorch/lib"
    else
        # Which libraries that takes differs between processors, so the loader is asked.
        for name in $(needed_in "$work/all" | awk '{ print $1 }') libtorch_cpu.so; do
            [ ! -f "$work/all/$name" ] || mv "$work/all/$name" "$work/libtorch/lib"
        done
        ln -s libtorch_cpu.so "$work/libtorch/lib/libtorch.so"
    fi
    # torch-sys checks the version only if this file exists.
    echo "$version" >"$work/libtorch/build-version"
    is_whole "$work/libtorch" ||
        fail "The fetched libtorch lacks a library: $(needed_in "$work/libtorch/lib" | awk '/=> not found/ { print $1 }' | xargs)"
    rm -rf "$home"
    mv "$work/libtorch" "$home"
    rm -rf "$work"
}

mkdir -p "$cache"
exec 9>"$home.lock"
flock 9 2>/dev/null || say "warning: $cache cannot be locked, so do not set up twice at once."
is_whole "$home" || fetch
echo "$home"

# shellcheck shell=sh
# Installing and building, for the scripts beside this file. All of it reports on standard error.

top=$(cd "$(dirname "$0")/.." && pwd)

build_packages='gcc libc6-dev make autoconf automake libtool pkgconf libglib2.0-dev libreadline-dev libjansson-dev
libexpat1-dev libgmp-dev libxxhash-dev libz3-dev libcadical-dev libstdc++-12-dev libnauty2-dev
libjsonrpc-glib-1.0-dev libcunit1-dev graphviz'

# For clang. The address stage of scripts/test shares its build with libFuzzer, so it counts edges too.
# shellcheck disable=SC2034
sanitizer_flags='-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'

# The sanitizers of Debian 12 can compute a wrong range for the thread-local storage of a library that dlopen()
# loaded, as Z3 is, and then crash. The leak check still scans it, among the dynamic linker's allocations.
export ASAN_OPTIONS=intercept_tls_get_addr=0 TSAN_OPTIONS=intercept_tls_get_addr=0

# install_missing PACKAGE...
install_missing() {
    missing=''
    for package; do
        dpkg-query -W -f '${db:Status-Abbrev}\n' "$package" 2>/dev/null | grep -q '^.i' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing with apt-get:$missing" >&2
    as_root=''
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get -qq update >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $missing \
        >/dev/null </dev/null
}

generate_configure() {
    [ -f "$top/configure" ] || setup_output=$(cd "$top" && autoreconf -fi 2>&1) || { echo "$setup_output" >&2; exit 2; }
}

# build NAME TARGETS [CONFIGURE-ARGUMENT...] brings TARGETS, separated by spaces, up to date in build/NAME.
build() (
    directory=$top/build/$1 targets=$2
    shift 2
    exec </dev/null >&2
    mkdir -p "$directory"
    cd "$directory" || exit
    # Several commands started at once wait for one build.
    exec 9>.lock
    flock 9
    if [ ! -f Makefile ]; then
        # shellcheck disable=SC2086
        install_missing $build_packages
        echo "Building Higman in $directory"
        generate_configure
        # libtool runs for each source file, and takes half the time under dash that it takes under bash.
        CONFIG_SHELL=/bin/dash ../../configure CPPFLAGS='-fPIC -I../../scripts -include precompiled.h' "$@" \
            >setup.log 2>&1 || { cat setup.log; exit 2; }
        # Parsing glib.h is a fifth of the compile time. A precompiled header needs the same -fPIC in every file.
        # shellcheck disable=SC2016
        make -s CPPFLAGS=-fPIC --eval 'precompile: ; $(COMPILE) ../../scripts/precompiled.h -o precompiled.h.gch' precompile
    fi
    # shellcheck disable=SC2086
    make -s -j"$(nproc)" $targets >make.log 2>&1 || { cat make.log; exit 2; }
)

# Sourced by the other scripts: the Debian packages that the project needs, and the installing of those that are missing.

BUILD_PACKAGES="gcc libc6-dev make pkg-config lua5.4 liblua5.4-dev lua-lpeg-dev libyaml-dev
    libzstd-dev zlib1g-dev libmd-dev zip"
TEST_PACKAGES="lua-busted cmake python3 python3-numpy python3-pytest python3-venv"

JOBS=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages PACKAGE...
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This system has no apt-get. If what follows fails, install what Debian calls: $*" >&2
        return
    fi
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

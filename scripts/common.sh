# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the root of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

BUILD_PACKAGES=(
    gcc libc6-dev meson ninja-build pkg-config
    libglib2.0-dev libjansson-dev libsqlite3-dev libz3-dev
    libpq-dev libmariadb-dev unixodbc-dev
    libcsv-dev libcurl4-openssl-dev libmicrohttpd-dev libclang-dev
)

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; assuming that you have the like of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || as_root=(sudo)
    echo "Installing${as_root[*]:+ with sudo}: ${missing[*]}" >&2
    "${as_root[@]}" apt-get -qq update >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Uses the Node that is on PATH, if it is recent enough, or else installs the system's.
need_node() {
    have_node || need_packages nodejs npm
    have_node && return
    echo "The workbench is built with Node 18 or later, and npm: put them on PATH." >&2
    return 1
}

have_node() {
    command -v npm >/dev/null &&
        node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)' 2>/dev/null
}

# configure FOLDER MESON_OPTION...
# Sets up a build folder, unless that is done. It is quiet unless it fails.
configure() {
    need_packages "${BUILD_PACKAGES[@]}"
    [[ -d web/dist ]] || need_node || return
    [[ -f $1/build.ninja ]] && return
    local log
    log=$(meson setup "$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

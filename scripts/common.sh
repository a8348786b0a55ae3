# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the root of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# The parts in the order in which they are built, and what each adds to the needs of the build.
PARTS=(base sql engine reason llm diagnose project pgcover app)
declare -A BUILD_PACKAGES=(
    [base]='gcc libc6-dev meson ninja-build pkg-config libglib2.0-dev libjansson-dev libsqlite3-dev libicu-dev gettext'
    [sql]='tzdata'
    [engine]='libpq-dev libmariadb-dev unixodbc-dev'
    [reason]='libz3-dev'
    [llm]='libcurl4-openssl-dev'
    [diagnose]='libcsv-dev libxml2-dev'
    [project]='libyaml-dev'
    [pgcover]='libclang-dev libgmime-3.0-dev'
    [app]='libmicrohttpd-dev'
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

# Installs what it takes to build the parts up to the named one.
need_parts() {
    local part packages=()
    for part in "${PARTS[@]}"; do
        read -ra packages <<<"${packages[*]} ${BUILD_PACKAGES[$part]}"
        [[ $part != "$1" ]] || break
    done
    need_packages "${packages[@]}" || return
    [[ $1 != app || -d web/dist ]] || need_node
}

# configure FOLDER LAST_PART MESON_OPTION...
# Sets up a build folder, unless that was done with the same options. It is quiet unless it fails.
configure() {
    need_parts "$2" || return
    local options=("-Dlast_part=$2" "${@:3}") record=$1/configured-with log
    [[ -f $1/build.ninja && -f $record && $(<"$record") == "${options[*]}" ]] && return
    if [[ -f $1/build.ninja ]]; then
        # Meson refuses an option that is newer than the folder, until it has read the project again.
        log=$(meson setup --reconfigure "$1" 2>&1 && meson setup --reconfigure "$1" "${options[@]}" 2>&1)
    else
        log=$(meson setup "$1" "${options[@]}" 2>&1)
    fi || {
        echo "$log" >&2
        return 1
    }
    echo "${options[*]}" >"$record"
}

# The folder of the optimised program. It has no tests, which `meson install` would build too.
configure_release() {
    configure build app -Dbuildtype=release -Db_lto=true -Dtests=false
}

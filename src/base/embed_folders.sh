#!/bin/sh
# Embeds whatever some folders hold, so that a new file needs no mention in meson.build.
# Usage: embed_folders.sh OUTPUT DEPFILE ARRAY FOLDER...
set -eu
output=$1 depfile=$2 array=$3
shift 3
export LC_ALL=C

# The folders are listed too: their times change when a file is added.
list() {
    printf '%s\n' "$@" | sed 's/ /\\ /g; s/^/ /' | tr -d '\n'
}
folders=$(list "$@")

for folder; do
    shift
    set -- "$@" "$folder"/*[!~]
done
"$(dirname "$0")/embed.sh" "$array" "$@" >"$output"
printf '%s:%s%s\n' "$output" "$folders" "$(list "$@")" >"$depfile"

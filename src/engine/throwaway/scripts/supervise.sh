#!/bin/sh
# Runs a server until its standard input ends, and then removes all that the server left.
# That input is a socket of sqlattest's, which the kernel closes however sqlattest ends.
#
# Usage: supervise.sh FOLDER TEMPLATE PREPARE SERVE
# PREPARE writes a new data folder as an archive, which is kept as TEMPLATE. SERVE reads one.
# It must lead a process group of its own.
folder=$1 template=$2 prepare=$3 serve=$4 stopping=

# Of several that are started at once, one makes the folder and serves them all.
mkdir -m 711 "$folder" || exit 0
exec 3<&0 </dev/null >"$folder/log" 2>&1
mkdir -m 700 "$folder/run"
[ "$SERVER_USER" ] && chown "$SERVER_USER" "$folder/run"
cd "$folder/run" || exit

# The signal is repeated, since it may fall between two programs.
trap 'stopping=yes' QUIT
{
    read -r _ <&3
    while kill -s QUIT 0; do sleep 0.1; done
} &

if [ ! -f "$template" ]; then
    if eval "$prepare" >"$folder/template"; then
        trap '' QUIT
        mkdir -p "${template%/*}" && cp "$folder/template" "$template.$$" &&
            mv "$template.$$" "$template"
        rm -f "$template.$$"
        trap 'stopping=yes' QUIT
        template=$folder/template
    else
        template=
    fi
fi
[ "$template" ] && [ ! "$stopping" ] && eval "$serve" <"$template"

# If it has failed, the log stays for as long as someone may ask why.
: >"$folder/ended"
[ "$stopping" ] || wait
trap '' QUIT
rm -rf "$folder"
kill -s KILL 0

#!/bin/sh
# Stands in for initdb while searching: a plain data folder is made once, and copied after that.
real=/opt/postgres/bin/initdb
template=$HOME/template

[ "$*" = "-D $2 -A trust -N" ] || exec $real "$@"
if [ ! -d "$template" ]; then
    rm -rf "$template.new"
    $real -D "$template.new" -A trust -N && mv "$template.new" "$template" || exit
fi
exec cp -a "$template" "$2"

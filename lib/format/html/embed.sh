#!/bin/sh
# Prints the C file that holds the html report's style and script.
# usage: embed.sh DIRECTORY FILE...
set -eu
cd "$1"
shift

# The modules become one script, in the order given, so their top-level names must all differ.
join_files() {
    ending=$1
    shift
    for file; do
        case $file in
        *"$ending") sed -e '/^import .*;$/d' -e '/^import /,/;$/d' -e 's/^export //' "$file" ;;
        esac
    done
}

# Bytes, because C limits the length of a string literal.
print_array() {
    echo "const unsigned char $1[] = {"
    od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
}

for file; do
    test -r "$file" || { echo "$0: cannot read $file" >&2; exit 1; }
done
echo '#include "format/html_assets.h"'
join_files .css "$@" | print_array st_html_style
join_files .js "$@" | print_array st_html_script

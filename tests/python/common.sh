# What the Python package's test scripts share.
# shellcheck shell=sh disable=SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
[ "$have_python" = yes ] || skip "configure found no headers of Python 3.10 or later"
case $CFLAGS in
*-fsanitize=*) skip "Python cannot load an extension that is built with a sanitizer" ;;
esac
export PYTHONDONTWRITEBYTECODE=1

# Picks a Python that has these modules. The system's may, where configure's does not.
need_modules() {
    for python in "$python" /usr/bin/python3; do
        "$python" -c 'import importlib.util, sys
sys.exit(sys.version_info < (3, 10) or not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" &&
            return
    done
    skip "no Python has all of: $*"
}

use_build() {
    mkdir -p package/steptrace
    ln -s "$top_srcdir"/python/steptrace/*.py "$top_builddir/python/.libs/_core.abi3.so" \
        package/steptrace
    export PYTHONPATH="$PWD/package"
}

# run_tests NAME...
run_tests() {
    for name; do
        shift
        set -- "$@" "$here/test_$name.py"
    done
    "$python" -m pytest -q -rs -W error -p no:cacheprovider --basetemp "$work/tmp" "$@"
}

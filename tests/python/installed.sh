#!/bin/sh
# The package works away from the source, from `make install` and from pip.
# shellcheck disable=SC2154 source=tests/python/common.sh
. "${top_srcdir:?}/tests/python/common.sh"
need_modules pytest pandas
cp "$here/conftest.py" "$here/test_one_tree.py" "$top_srcdir/tests/optional/engine.c" .
export PKG_CONFIG_PATH="${pkgconfigdir:?}" ENGINE_SOURCE="$PWD/engine.c"
ENGINE_CFLAGS=$("$pkg_config" --cflags steptrace)
export ENGINE_CFLAGS
here=$PWD

check_in() {
    export PYTHONPATH="$1"
    expect "the package in $1 is the one in use" "$1/steptrace/__init__.py $version" \
        "$("$python" -c 'import steptrace; print(steptrace.__file__, steptrace.__version__)')"
    ls "$1/steptrace/py.typed" "$1/steptrace/_core.pyi" "$1/steptrace/_core.abi3.so"
    run_tests one_tree
}

check_in "${pythondir:?}"

need_modules pytest pandas pip setuptools wheel
cp -R "$top_srcdir/python" source
chmod -R u+w source
PIP_ROOT_USER_ACTION=ignore PYTHONPATH='' "$python" -m pip install --quiet --no-index \
    --no-build-isolation --no-cache-dir --target "$PWD/by-pip" ./source
rm -r source
check_in "$PWD/by-pip"

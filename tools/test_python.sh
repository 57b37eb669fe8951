#!/usr/bin/env bash
# Installs the Python package from a git URL and from a wheel, each in its own temporary virtual
# environment, and removes or hides all that they were built from. Each then classifies the sample
# scene. The package's tests and the manual's Python run last. Arguments go to pytest.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'show_build; rm -rf "$work"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 BANDWISE_TUNING=

# Prints the URL of a new repository with the files as they are now, committed or not.
snapshot() (
    mkdir "$work/source"
    cd "$root"
    git ls-files -z --cached --others --exclude-standard |
        tar --create --null --ignore-failed-read --files-from=- | tar --extract -C "$work/source"
    cd "$work/source"
    git init --quiet
    git add --all
    git -c user.name=test -c user.email=test@localhost commit --quiet --no-gpg-sign --message=test
    echo "git+file://$PWD@$(git rev-parse HEAD)"
)

# use_install ENVIRONMENT
use_install() (
    echo "== $1"
    cd "$(mktemp -d --tmpdir="$work")"
    unset LD_LIBRARY_PATH PYTHONPATH
    "$1/bin/python" - <<'PYTHON'
import bandwise as bw

found = bw.SVC.from_model(bw.sample.model).predict(bw.read(bw.sample.cube))
accuracy = bw.compare(found, bw.read_labels(bw.sample.test)).overall_accuracy
print(accuracy)
assert accuracy >= 0.88
bw.write("python.npy", found)
PYTHON
    local scene
    scene=$("$1/bin/python" -c 'import bandwise; print(bandwise.sample.cube.parent)')
    "$1/bin/bandwise" classify "$scene/cube.npy" --model "$scene/linear.safetensors" -o command.npy
    cmp python.npy command.npy
)

install_packages "${build_packages[@]}" "${python_packages[@]}" git gnuplot-nox
url=$(snapshot)
python3 -m venv "$work/from-git"
python3 -m venv "$work/from-wheel"
"$work/from-git/bin/pip" install --cache-dir "$work/pip" --no-compile "$url"
# pip keeps the wheel that it built for a commit, so the library is compiled only once.
"$work/from-git/bin/pip" wheel --cache-dir "$work/pip" --no-deps --wheel-dir "$work/wheels" "$url"
"$work/from-wheel/bin/pip" install --cache-dir "$work/pip" --no-compile "$work"/wheels/*.whl \
    --requirement "$root/tests/python/requirements.txt"
rm -rf "$work/source" "$work/pip" "$work/wheels"

hide_build
export XDG_CACHE_HOME=$work/cache
use_install "$work/from-git"
use_install "$work/from-wheel"
show_build

python=$work/from-wheel/bin/python
export XDG_CACHE_HOME=$build/cache
cd "$root"
"$python" -m pytest --quiet "$@"
python3 tests/docs/run.py --python "$python" "$work"/from-wheel/lib/python*/site-packages/bandwise

# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts here need. Source it.
# shellcheck disable=SC2034  # the lists are read by those scripts

build_packages=(gcc libc6-dev make cmake pkg-config libpng-dev libjpeg-dev zlib1g-dev libjansson-dev
    libexpat1-dev ocl-icd-opencl-dev pocl-opencl-icd libclblast-dev libpangocairo-1.0-0)
# Optional, and several hundred megabytes, so the quick start leaves them out.
format_packages=(libgdal-dev libmatio-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
test_packages=("${format_packages[@]}" g++ libcmocka-dev jq oclgrind libsvm-dev libsvm-tools opencv-data tmux
    gnuplot-nox libxml2-utils groff-base python3 procps "${mpi_packages[@]}")
sanitizer_packages=(clang libclang-rt-dev llvm libcmocka-dev)
deb_packages=(dpkg-dev file)
python_packages=(python3 python3-venv)
cross_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
arm64_packages=(libpng-dev libpng16-16 zlib1g-dev zlib1g libjansson-dev libjansson4 libcmocka-dev
    libcmocka0 libexpat1-dev libexpat1 libjpeg62-turbo-dev libjpeg62-turbo)
lint_packages=(git clang-format clang-tidy shellcheck)

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

is_available() {
    [[ $(LC_ALL=C apt-cache policy "$1") == *'Candidate: '[0-9]* ]]
}

# Installs those that are missing. One that this release lacks is passed over: the build leaves out
# what is optional and names what is not.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() available=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ! as_root true 2>/dev/null; then
        printf '%s\n' "Without root or sudo, these can't be installed: ${missing[*]}" \
            "Going on without them. If that fails, see 'Without root' in docs/install.md." >&2
        return
    fi
    echo "Installing ${missing[*]}"
    # One broken third-party source fails the update, though the others were read.
    as_root apt-get -qq update || echo "Going on with the package lists as they are" >&2
    for package in "${missing[@]}"; do
        if is_available "$package"; then
            available+=("$package")
        else
            echo "This release has no $package; going on without it" >&2
        fi
    done
    ((${#available[@]})) || return 0
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --yes --no-install-recommends "${available[@]}"
}

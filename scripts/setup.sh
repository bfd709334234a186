#!/usr/bin/env bash
# Installs the missing tools and libraries that are needed to build kibble and run its projects, on Debian or Ubuntu.
# Usage: scripts/setup.sh [--editor] [--lint] [--clang] [--cuda] [--windows] [--arm64]
# --editor adds Scratch's editor, which some tests run. --lint adds the tools of lint.sh, --clang those of sanitize.sh and
# fuzz.sh, --cuda a CUDA Toolkit if there is none, and --windows and --arm64 the tools of cross_test.sh.
source "$(dirname "$0")/common.sh"
for option; do
  [[ $option =~ ^--(editor|lint|clang|cuda|windows|arm64)$ ]] ||
    fail "usage: scripts/setup.sh [--editor] [--lint] [--clang] [--cuda] [--windows] [--arm64]"
done

packages=(
  g++ cmake ninja-build
  dpkg-dev file # cpack uses these to find the dependencies of a .deb
  libcli11-dev
  libdnnl-dev
  libeigen3-dev
  libexpat1-dev
  libfmt-dev
  libgtest-dev
  libmd-dev
  libpcre2-dev
  libsimdjson-dev
  libutf8proc-dev
  libutfcpp-dev
  libyaml-cpp-dev
  libzip-dev zipcmp zipmerge ziptool # libzip's CMake package requires these three programs
  nlohmann-json3-dev
  python3 # for the test of the chat models' recipe
  unzip   # for the test of the notebook
  zlib1g-dev
)
[[ $* != *--clang* ]] || packages+=("clang-$clang_version" "libclang-rt-$clang_version-dev")
[[ $* != *--windows* ]] || packages+=(g++-mingw-w64-x86-64-posix make wine wine64)
[[ $* != *--arm64* ]] || packages+=(g++-aarch64-linux-gnu make qemu-user)
oldest_node=20
oldest_highway=1.2.0
highway_sha256=7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@")
  if ((EUID == 0)); then
    "${command[@]}"
  elif have sudo; then
    sudo "${command[@]}"
  else
    fail "packages are missing and there is no sudo: have root run scripts/setup.sh, then run it again yourself"
  fi
}

apt_version() { LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }'; }

# Installs the named packages, unless they are installed already.
apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  refresh_apt
  apt_get install -y --no-install-recommends "${missing[@]}"
}

refresh_apt() {
  [[ -v refreshed ]] || apt_get update
  refreshed=1
}

has_node() { have node && have npm && (($(node -p 'parseInt(process.versions.node)') >= oldest_node)); }

download_node() {
  local release=https://nodejs.org/dist/latest-v22.x architecture sum archive folder
  architecture=$(dpkg --print-architecture | sed 's/amd64/x64/; s/armhf/armv7l/; s/ppc64el/ppc64le/')
  apt_install ca-certificates curl
  read -r sum archive < <(curl -fsSL $release/SHASUMS256.txt | grep "linux-$architecture.tar.gz$") ||
    fail "cannot download Node.js; install version $oldest_node or later, with npm, and run this again"
  folder=$(mktemp -d)
  curl -fsSL "$release/$archive" -o "$folder/$archive"
  sha256sum --check --quiet <<<"$sum  $folder/$archive"
  mkdir -p "$node_home"
  tar -xzf "$folder/$archive" -C "$node_home" --strip-components=1
  rm -r "$folder"
}

# The Node.js of Debian 12 and Ubuntu 24.04 is too old. There, a newer one goes in $node_home, and the system's stays.
install_node() {
  has_node && return
  if ! have node && { ((EUID == 0)) || have sudo; } && refresh_apt &&
    dpkg --compare-versions "$(apt_version nodejs)" ge $oldest_node; then
    apt_install nodejs npm
  else
    step "Installing Node.js in $node_home"
    if have micromamba; then conda_install "$node_home" nodejs=22; else download_node; fi
  fi
  hash -r
}

# The Highway of Debian 12 and Ubuntu 24.04 is too old, so there it is compiled from Debian 13's source.
install_highway() {
  local installed folder
  installed=$(dpkg-query -W -f '${Version}' libhwy-dev 2>/dev/null) || true
  if [[ -d $highway_home ]] || dpkg --compare-versions "$installed" ge $oldest_highway; then return; fi
  if dpkg --compare-versions "$(apt_version libhwy-dev)" ge $oldest_highway; then
    apt_install libhwy-dev
    return
  fi
  step "Installing Highway in $highway_home"
  apt_install ca-certificates curl
  folder=$(mktemp -d)
  curl -fsSL "$debian_pool/h/highway/highway_$oldest_highway.orig.tar.gz" -o "$folder/source.tar.gz" ||
    fail "cannot download Highway; install version $oldest_highway or later and run this again"
  sha256sum --check --quiet <<<"$highway_sha256  $folder/source.tar.gz"
  tar -xzf "$folder/source.tar.gz" -C "$folder" --strip-components=1
  cmake -S "$folder" -B "$folder/out" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
    -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF
  cmake --build "$folder/out"
  cmake --install "$folder/out" --prefix "$highway_home" >/dev/null
  rm -r "$folder"
}

# Ubuntu has Chromium only as a snap, which cannot open kibble's files. There, install.js downloads Playwright's.
install_player() {
  if [[ -z ${KIBBLE_CHROMIUM:-} ]] && ! have chromium && ! have google-chrome && ! grep -q '^ID=ubuntu' /etc/os-release; then
    refresh_apt
    [[ -z $(apt_version chromium) ]] || apt_install chromium
  fi
  node turbowarp/install.js
}

install_linters() {
  apt_install git g++-mingw-w64-x86-64-posix
  if [[ ! -x $linters_home/bin/clang-tidy ]]; then
    have micromamba || fail "the linters come from conda-forge: install micromamba (mamba.readthedocs.io) first"
    step "Installing the linters in $linters_home"
    conda_install "$linters_home" "${linter_versions[@]}"
  fi
  install_npm_packages
}

install_cuda() {
  if have nvcc || [[ -x /usr/local/cuda/bin/nvcc || -x $cuda_home/bin/nvcc ]]; then return; fi
  have micromamba || fail "the CUDA Toolkit comes from conda-forge: install micromamba (mamba.readthedocs.io) first"
  step "Installing the CUDA Toolkit in $cuda_home"
  conda_install "$cuda_home" "cuda-version=${cuda_home##*-}" cuda-nvcc-tools \
    cuda-nvcc-impl cuda-nvvm-impl cuda-cudart-dev cuda-cudart-static cuda-cccl libcublas-dev
}

if have apt-get; then
  apt_install "${packages[@]}"
  install_highway
  install_node
  install_player
else
  echo "This is not Debian or Ubuntu, so install these packages or their equivalents yourself: ${packages[*]}, and Highway $oldest_highway or later" >&2
  has_node || fail "install Node.js $oldest_node or later, with npm"
  node turbowarp/install.js
fi
[[ $* != *--editor* ]] || node tests/support/editor/install.js
[[ $* != *--lint* ]] || install_linters
[[ $* != *--cuda* ]] || install_cuda

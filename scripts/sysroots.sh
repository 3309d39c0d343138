# shellcheck shell=bash
# Sourced by check-platforms, after common.sh: the libraries of each platform, kept in .toolchain.

# shellcheck disable=SC2154
sysroots=$toolchain/platforms

# make_once NAME FUNCTION: the function fills the folder that it is given.
make_once() {
  local folder=$sysroots/$1
  [[ ! -e $folder/.complete ]] || return 0
  say "making $folder"
  rm -rf "$folder" "$sysroots/scratch"
  mkdir -p "$sysroots/scratch"
  (cd "$sysroots/scratch" && "$2" "$folder") >"$sysroots/$1.log" 2>&1 &
  # Beside `||` the function itself would run without `set -e`.
  wait $! || die "that failed; see $sysroots/$1.log"
  rm -rf "$sysroots/scratch"
  touch "$folder/.complete"
}

# own_apt TYPE ARCHITECTURE ARGUMENT...: apt-get on this machine's mirror, with all its state in the
# working folder. So it needs no root, and the machine gains no architecture.
own_apt() {
  local release mirror
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
  mkdir -p apt/{lists,archives}/partial
  touch apt/status
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" \
    >apt/sources.list
  cat >apt/apt.conf <<END
#clear APT::Update;
#clear APT::Architectures;
APT { Architecture "$2"; Architectures { "$2"; }; Install-Recommends false; Sandbox::User "$(id -un)"; };
Dir { State "$PWD/apt"; State::status "$PWD/apt/status"; Cache "$PWD/apt"; };
Dir::Etc { SourceList "$PWD/apt/sources.list"; SourceParts "/dev/null"; };
END
  apt-get --config-file apt/apt.conf --quiet update
  apt-get --config-file apt/apt.conf --quiet --yes "${@:3}"
}

unpack_arm64_libraries() {
  local package link
  own_apt deb arm64 install --download-only libc6-dev check zlib1g-dev \
    lib{microhttpd,curl4-openssl,uv1,jansson,sqlite3,protobuf-c,brotli,zstd,pcre2,ssl}-dev
  for package in apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
  # An absolute link would lead out of the sysroot.
  find "$1" -lname '/*' | while read -r link; do
    ln -sfn "$1$(readlink "$link")" "$link"
  done
}

kernel_headers=(linux asm asm-generic)
library_headers=(brotli check{,_stdint}.h curl jansson{,_config}.h microhttpd.h openssl pcre2.h
  protobuf-c sqlite3.h uv{,.h} z{lib,conf}.h zstd{,_errors}.h)

# link_headers FOLDER NAME...: offers some of this machine's headers, without glibc's beside them.
link_headers() {
  local name parent
  mkdir -p "$1"
  for name in "${@:2}"; do
    for parent in /usr/include "/usr/include/$(cc -print-multiarch)"; do
      [[ ! -e $parent/$name ]] || cp -Rsf "$parent/$name" "$1"
    done
  done
}

install_old_glibc() {
  conda_install "$1" sysroot_linux-64=2.28 || die "this needs micromamba, mamba or conda on PATH"
  link_headers "$1/include" "${library_headers[@]}"
}

# with_cmake SOURCE [OPTION...]; with_configure SOURCE [OPTION...]: both install into $prefix.
with_cmake() {
  cmake -S "$1" -B "$1/out" "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    "-DCMAKE_FIND_ROOT_PATH=$prefix" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
    -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF "${@:2}"
  cmake --build "$1/out" --target install --parallel "$(nproc)"
}

with_configure() (
  cd "$1" || exit
  ./configure "--prefix=$prefix" "${@:2}"
  make --jobs "$(nproc)"
  make install
)

# Debian has no libraries for musl, so these come from its sources.
build_musl_libraries() {
  local prefix=$1
  own_apt deb-src amd64 source zlib brotli libzstd pcre2 jansson check libuv1 sqlite3 curl \
    openssl libmicrohttpd protobuf-c
  link_headers "$prefix/include" "${kernel_headers[@]}"
  export CC=musl-gcc CFLAGS="-O1 -isystem $prefix/include" LDFLAGS=-Wl,-rpath,$prefix/lib
  with_configure zlib-*/
  with_cmake brotli-*/ -DBROTLI_DISABLE_TESTS=ON
  with_cmake libzstd-*/build/cmake -DZSTD_BUILD_{PROGRAMS,STATIC}=OFF -DZSTD_LEGACY_SUPPORT=OFF
  with_cmake pcre2-*/ -DPCRE2_BUILD_{TESTS,PCRE2GREP}=OFF -DBUILD_STATIC_LIBS=OFF
  with_cmake jansson-*/ -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_{WITHOUT_TESTS,BUILD_SHARED_LIBS}=ON
  with_cmake check-*/
  ln -s libcheck.so "$prefix/lib/libcheck_pic.so" # the name in Debian's check.pc
  with_cmake libuv1-*/
  (cd openssl-*/ && ./Configure linux-x86_64 "--prefix=$prefix" --libdir=lib no-{tests,legacy,engine} &&
    make --jobs "$(nproc)" install_dev)
  with_cmake curl-*/ -DHTTP_ONLY=ON -DCMAKE_BUILD_TYPE=None \
    -D{BUILD_CURL_EXE,CURL_ZLIB,CURL_USE_LIBPSL,CURL_USE_LIBSSH2,USE_LIBIDN2}=OFF
  with_configure libmicrohttpd-*/ --disable-{static,https,doc,examples,curl}
  with_configure protobuf-c-*/ --disable-{static,protoc}
  with_configure sqlite3-*/ --disable-{static,tcl,readline}
}

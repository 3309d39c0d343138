# Builds a release for amd64 and arm64, and keeps it as artefacts. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    # The oldest Debian with the libcurl, jansson and PCRE2 that the code needs.
    container: debian:12
    timeout-minutes: 45
    steps:
      # Without git, the checkout would be no repository for pip to install from.
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends bzip2 ca-certificates git
          git config --system safe.directory '*'
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - name: Build
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: scripts/release ${TAG:+--tag "$TAG"}
      - name: Try the Python packages
        run: scripts/check-release
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.arch }}
          path: dist/
          if-no-files-found: error

  image:
    needs: packages
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          docker build --platform "linux/$ARCH" --tag agui-proxy .
          version=$(docker run --rm agui-proxy --version | awk '{print $2}')
          docker tag agui-proxy "agui-proxy:$version-$ARCH"
          mkdir dist
          cd dist
          docker save --output "agui-proxy-image_${version}_$ARCH.tar" "agui-proxy:$version-$ARCH"
          sha256sum -- *.tar > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.arch }}
          path: dist/
          if-no-files-found: error

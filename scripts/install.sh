#!/usr/bin/env bash
# Installs this checkout's version of knockon as FOLDER/bin/knockon. It takes the binary that the repository at URL has
# released for this platform, and builds one if there is none, or if URL is empty.
set -euo pipefail

[ $# -eq 2 ] || { echo "usage: install.sh URL FOLDER" >&2 && exit 2; }
repository=${1%/} folder=$2
checkout=$(cd "$(dirname "$0")/.." && pwd)
version=v$(awk -F '"' '/^version = / { print $2; exit }' "$checkout/Cargo.toml")
case "$(uname -sm)" in
  "Linux x86_64" | "Linux aarch64") target=$(uname -m)-unknown-linux-gnu ;;
  "Darwin arm64") target=aarch64-apple-darwin ;;
  "Darwin x86_64") target=x86_64-apple-darwin ;;
  MINGW*x86_64 | MSYS*x86_64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
name=knockon-$version-$target
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

download() {
  curl --fail --silent --location --retry 3 --output "$scratch/$1" "${repository%.git}/releases/download/$version/$1"
}

# Some hosts answer any address with a page, so a release counts only if its checksums name the archive.
if [ -n "$repository" ] && download SHA256SUMS &&
  expected=$(grep -F "$name.tar.gz" "$scratch/SHA256SUMS") && download "$name.tar.gz"; then
  actual=$(openssl dgst -sha256 -r <"$scratch/$name.tar.gz")
  if [ "${actual%% *}" != "${expected%% *}" ]; then
    echo "$name.tar.gz: does not have the checksum in SHA256SUMS; run this again, or check the release" >&2
    exit 2
  fi
  tar -xzf "$scratch/$name.tar.gz" -C "$scratch"
  # It does not start where the C library is older, or is musl.
  if "$scratch/$name/knockon" --version; then
    mkdir -p "$folder/bin"
    install "$scratch/$name/knockon" "$folder/bin"
    exit
  fi
fi
echo "No released binary of knockon $version runs here, so it is built. That takes minutes." >&2
cargo install --locked --path "$checkout" --root "$folder"

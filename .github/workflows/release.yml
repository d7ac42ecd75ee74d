name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The containers have an older glibc than the runners, so the binary starts on more systems.
          - { runner: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - name: Check that the tag is the version, by which scripts/install.sh finds the release
        run: grep "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: stable
          target: ${{ matrix.target }}
          container: ${{ matrix.container }}
          manylinux: "2_28"
          args: --profile dist --out wheels
      - name: Install the wheel and run the worked example
        run: |
          python -m venv installed
          bin=$(dirname installed/*/activate)
          "$bin/pip" install --no-index wheels/*.whl
          "$bin/knockon" change REQ_001 --from 100ms --to 50ms --root fixtures/brake-system --no-session > example.md
          grep -F 'TEST_001** · **Must update' example.md
      - name: Pack the same binary with its man page, completions and schemas
        run: |
          name="knockon-$GITHUB_REF_NAME-$TARGET"
          knockon=$(echo installed/*/knockon*)
          mkdir -p "$name/completions" "$name/schemas"
          cp "$knockon" README.md LICENSE "$name"
          "$knockon" man > "$name/knockon.1"
          for shell in bash zsh fish powershell; do "$knockon" completions "$shell" > "$name/completions/knockon.$shell"; done
          for schema in change diff check map needs imports config; do "$knockon" schema "$schema" > "$name/schemas/$schema.json"; done
          mkdir release
          tar -czf "release/$name.tar.gz" "$name"
          cp wheels/*.whl release
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: release

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out release
      - uses: actions/upload-artifact@v7
        with:
          name: source
          path: release

  publish:
    needs: [build, source]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum knockon-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes knockon-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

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
          # The container has an older glibc than the runner, so the binary starts on more systems.
          - { runner: ubuntu-24.04, container: "rust:1-bookworm", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "rust:1-bookworm", target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      - run: cargo install --locked --path . --profile dist --target "$TARGET" --root target/installed
      - name: Run the worked example
        run: |
          target/installed/bin/knockon change REQ_001 --from 100ms --to 50ms --root fixtures/brake-system --no-session > example.md
          grep -F 'TEST_001** · **Must update' example.md
      - name: Pack the binary with its man page, completions and schemas
        run: |
          name="knockon-$GITHUB_REF_NAME-$TARGET"
          knockon=target/installed/bin/knockon
          mkdir -p "$name/completions" "$name/schemas"
          cp target/installed/bin/* README.md LICENSE "$name"
          "$knockon" man > "$name/knockon.1"
          for shell in bash zsh fish powershell; do "$knockon" completions "$shell" > "$name/completions/knockon.$shell"; done
          for schema in change diff map imports config; do "$knockon" schema "$schema" > "$name/schemas/$schema.json"; done
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: knockon-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum knockon-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes knockon-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

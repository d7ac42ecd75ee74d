name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - run: bash .ci/run
      - run: echo "$PWD/target/debug" >> "$GITHUB_PATH"
      - uses: ./.github/actions/knockon
        if: github.event_name == 'pull_request'
        with:
          fail-on: must-update

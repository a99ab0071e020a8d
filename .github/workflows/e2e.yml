# With a working Docker and a registry, hack/dev builds no stand-ins: these jobs
# run on the real kindest/node and the official images.
name: e2e

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # This runner has no Chrome, and Ubuntu has Chromium only as a snap.
      - name: Install a browser
        if: runner.arch == 'ARM64'
        run: |
          npx --yes playwright@1.56.1 install --with-deps --no-shell chromium
          sudo ln -s "$HOME"/.cache/ms-playwright/chromium-*/chrome-linux/chrome /usr/local/bin/chromium
          chromium --version
      - run: make test-e2e

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      TSBUP_SKIP: manifests # The example's tests need only its services.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: ./
        with:
          version: source
          config: examples/guestbook/tsbup.yaml
      - run: tsbup exec -- go test ./...
        working-directory: examples/guestbook

name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  PYTHONUTF8: "1"

jobs:
  linux:
    # The bundle needs the C library that it was built on, or a newer one.
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Test, check, build and self-test
        run: bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: |
            dist/*.tar.gz
            dist/SHA256SUMS
          if-no-files-found: error
      - name: Pass on the notices that only apt has
        uses: actions/upload-artifact@v4
        with:
          name: third-party
          path: build/third-party
          retention-days: 1

  others:
    needs: linux
    strategy:
      fail-fast: false
      matrix:
        system: [windows, macos]
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: third-party
          path: build/third-party
      - if: matrix.system == 'windows'
        run: choco install nsis --yes --no-progress
      - name: Build and self-test
        run: python packaging/bootstrap.py build
      - name: Install, self-test and uninstall
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          function Run($program, $arguments) {
            $status = (Start-Process $program $arguments -Wait -PassThru -RedirectStandardOutput output.txt).ExitCode
            Get-Content output.txt
            if ($status -ne 0) { throw "$program ended with status $status" }
          }
          $folder = "$env:LOCALAPPDATA\Programs\cpcer-desktop"
          Run (Get-Item dist\*-setup.exe).FullName /S
          Run "$folder\cpcer-desktop.exe" --self-test
          Run "$folder\uninstall-cpcer-desktop.exe" /S
          if (Test-Path $folder) { throw "Uninstalling left $folder" }
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: |
            dist/*.exe
            dist/*.zip
            dist/*.tar.gz
            dist/SHA256SUMS
          if-no-files-found: error

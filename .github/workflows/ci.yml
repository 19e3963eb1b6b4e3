name: CI

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run
        env:
          CPU: "1"

  # The set-up commands of docs/development.md, and the product as a user meets it.
  systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, bin: Scripts }
          - { os: macos-latest, bin: bin }
          - { os: macos-15-intel, bin: bin } # which has no torch
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      BIN: .venv/${{ matrix.bin }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m venv .venv
          "$BIN/python" -m pip install -e ".[bbobtorch]" pytest
      - name: Run two studies into a folder with an awkward name
        run: |
          out="$RUNNER_TEMP/one, two"
          "$BIN/reportgen" init "$RUNNER_TEMP/study"
          "$BIN/reportgen" run "$RUNNER_TEMP/study/study.toml" --out "$out"
          "$BIN/reportgen" run .ci/preview.toml --out "$out"
          "$BIN/reportgen" sql "SELECT count(*) FROM solutions" --out "$out"
          "$BIN/reportgen" rebuild --out "$out"
          "$BIN/reportgen" summary --out "$out" >> "$GITHUB_STEP_SUMMARY"
      - name: Test what differs between systems
        if: ${{ !cancelled() }}
        run: |
          "$BIN/python" -m pytest tests/systems

  tour:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make report CPU=1
      - name: Summarise the findings
        run: .venv/bin/reportgen summary >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the site for preview
        if: ${{ !cancelled() && hashFiles('report/site/index.html') != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: site-preview
          path: report/site
      - if: github.event_name != 'pull_request'
        uses: actions/upload-pages-artifact@v5
        with:
          path: report/site

  publish:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    needs: [check, tour]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5

# Builds the report for each pull request, and fails if its results are worse than its base's.
# From main, and every week, it publishes the report to GitHub Pages.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Report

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
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: |
          pip install -r requirements-report.txt
          command -v reportgen || { echo "::error::Add reportgen to the study's requirements file."; exit 1; }
      # The newest output folder is restored, so only what has changed is computed.
      - uses: actions/cache/restore@v5
        with:
          path: report
          key: report-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: report-
      - name: Run the study as the base has it
        if: github.event_name == 'pull_request'
        run: |
          git checkout --quiet HEAD^1
          if reportgen run study.toml --out report; then
            cp -R report "$RUNNER_TEMP/base"
            reportgen prune --yes --out "$RUNNER_TEMP/base" # pairs that only an earlier push had
          else
            echo "::warning::The study does not run on the base, so nothing is compared."
          fi
          git checkout --quiet --force "$GITHUB_SHA"
      - name: Run the study
        run: |
          reportgen run study.toml --out report
      - name: Compare with the base
        if: github.event_name == 'pull_request'
        shell: bash
        run: |
          if [ -d "$RUNNER_TEMP/base" ]; then
            reportgen compare "$RUNNER_TEMP/base" report --check | tee -a "$GITHUB_STEP_SUMMARY"
          fi
      - name: Summarise the findings
        if: ${{ !cancelled() && hashFiles('report/warehouse.duckdb') != '' }}
        run: |
          reportgen summary --out report ${{ github.event_name == 'pull_request' && '--without-changes' || '' }} >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ always() && hashFiles('report/trajectories/**') != '' }}
        uses: actions/cache/save@v5
        with:
          path: report
          key: report-${{ github.run_id }}-${{ github.run_attempt }}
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
    needs: report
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

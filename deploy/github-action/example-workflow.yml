# Copy this to .github/workflows/. It takes the action from a submodule at vendor/agui-proxy.
name: AG-UI conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  conformance:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Start the agent
        run: |
          npm ci
          npm start &
          curl --silent --retry 30 --retry-delay 1 --retry-connrefused --output /dev/null \
            http://127.0.0.1:8000/

      - name: Validate a run
        uses: ./vendor/agui-proxy/deploy/github-action
        with:
          target: http://127.0.0.1:8000/agent
          headers: |
            Authorization: Bearer ${{ secrets.AGENT_TOKEN }}
          rules: AGUI902=off
          max-warnings: 0
          timeout: 120

      - name: Validate the recordings
        id: recording
        if: ${{ !cancelled() }}
        uses: ./vendor/agui-proxy/deploy/github-action
        with:
          target: recordings
          baseline: agui-baseline.jsonl
          sarif-file: agui.sarif

      - name: Show the recordings' findings in code scanning
        if: ${{ !cancelled() && steps.recording.outputs.sarif-path != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.recording.outputs.sarif-path }}

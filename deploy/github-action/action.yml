name: AG-UI conformance
description: Validates an AG-UI endpoint or a recorded stream with agui-proxy check

inputs:
  target:
    description: An agent's http or https URL, or the paths of recordings and folders, one a line
    required: true
  fail-on:
    description: The lowest severity that fails the step, error or warning; or none
    default: error
  max-warnings:
    description: The step fails after more warnings than this
  baseline:
    description: A file of known findings, which pass. Only new ones then fail the step
  write-baseline:
    description: Where to write the findings as a baseline
  scenarios:
    description: The conversations to hold with a URL, all, or names and files separated by commas
  headers:
    description: "Request headers, one 'Name: value' a line"
  rules:
    description: Severity overrides, such as 'AGUI105=error AGUI902=off'
  symptoms:
    description: The severity of legal traffic that breaks the chat, off, info, warning or error
  stall-window:
    description: The seconds that a run may go without an event before it hangs
  features:
    description: Features that the agent is meant to use, separated by commas
  a2ui-catalog:
    description: Files of A2UI catalogs that the request does not carry, one a line
  profile:
    description: The protocol version that runs are held to, auto, 0.x or 1.0
  request:
    description: A file with the RunAgentInput to send, or the one that a recording answered
  timeout:
    description: The most seconds that a URL may take
  sarif-file:
    description: Where to write a SARIF log
  junit-file:
    description: Where to write a JUnit report
  json-file:
    description: Where to write the JSON report, in place of a temporary file
  program:
    description: The agui-proxy to run. Without it, the action builds its own version, and caches it

outputs:
  errors:
    description: The number of errors
    value: ${{ steps.validate.outputs.errors }}
  warnings:
    description: The number of warnings
    value: ${{ steps.validate.outputs.warnings }}
  info:
    description: The number of findings of severity info
    value: ${{ steps.validate.outputs.info }}
  symptoms:
    description: The number of symptoms, which also count under their severity
    value: ${{ steps.validate.outputs.symptoms }}
  known:
    description: The number of findings in the baseline, which also count under their severity
    value: ${{ steps.validate.outputs.known }}
  gone:
    description: The number of the baseline's entries that no longer occur
    value: ${{ steps.validate.outputs.gone }}
  sarif-path:
    description: The SARIF log's path, if sarif-file was given
    value: ${{ steps.validate.outputs.sarif-path }}
  report-path:
    description: The JSON report's path
    value: ${{ steps.validate.outputs.report-path }}
  exit-code:
    description: 0 for a pass, 1 for findings, 2 if the target could not be checked
    value: ${{ steps.validate.outputs.exit-code }}

# Inputs reach the scripts through the environment. In `run`, they would be executed.
runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      env:
        INPUT_PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/program.sh" locate
    - id: restore
      if: ${{ steps.locate.outputs.cache-prefix }}
      continue-on-error: true
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.locate.outputs.cache-prefix }}
        restore-keys: ${{ steps.locate.outputs.cache-prefix }}
    - id: provide
      if: ${{ steps.locate.outputs.cache-prefix }}
      shell: bash
      env:
        CACHE_FOLDER: ${{ steps.locate.outputs.folder }}
        CACHE_PREFIX: ${{ steps.locate.outputs.cache-prefix }}
      run: bash "$GITHUB_ACTION_PATH/program.sh" provide
    # Before the check, so that findings do not cost the next run a build.
    - id: save
      if: ${{ steps.provide.outputs.cache-key }}
      continue-on-error: true
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.provide.outputs.cache-key }}
    - id: validate
      shell: bash
      env:
        INPUT_PROGRAM: ${{ steps.locate.outputs.program }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MAX_WARNINGS: ${{ inputs.max-warnings }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_WRITE_BASELINE: ${{ inputs.write-baseline }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_SYMPTOMS: ${{ inputs.symptoms }}
        INPUT_STALL_WINDOW: ${{ inputs.stall-window }}
        INPUT_FEATURES: ${{ inputs.features }}
        INPUT_A2UI_CATALOG: ${{ inputs.a2ui-catalog }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_REQUEST: ${{ inputs.request }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_JUNIT_FILE: ${{ inputs.junit-file }}
        INPUT_JSON_FILE: ${{ inputs.json-file }}
      run: python3 -B "$GITHUB_ACTION_PATH/validate.py"

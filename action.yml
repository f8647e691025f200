name: Kairos proof
description: Runs your tests in a sandbox, and audits a change that may only look green. It needs no model and no key.
branding:
  icon: check-circle
  color: green
inputs:
  command:
    description: "`check` for any change, or `verify` to repeat the proof of a branch that has a Kairos receipt."
    default: check
  base:
    description: What to compare with. By default, the base of the pull request or the commit before the push.
    default: ""
  accept-label:
    description: The label by which someone who can push accepts changes to what tests expect.
    default: tests may change
  token:
    description: Used only to ask whether whoever put that label on can push.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Set up the sandbox
      if: runner.os == 'Linux'
      shell: bash
      run: |
        if ! command -v bwrap || ! command -v socat || ! command -v rg; then
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep
        fi
        # Ubuntu 24.04 keeps bubblewrap from creating namespaces.
        if [ "$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ]; then
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        fi
    - name: Build Kairos
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -f dist/kairos.cjs ] || npm ci --no-audit --no-fund
    - name: Run the proof
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        LABEL: ${{ inputs.accept-label }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha || 'HEAD' }}
        GH_TOKEN: ${{ inputs.token }}
        GH_ENTERPRISE_TOKEN: ${{ inputs.token }}
      run: |
        export GH_HOST="$GITHUB_SERVER_URL"
        case "$COMMAND" in
          check) arguments=(check --accept-label "$LABEL") ;;
          verify) arguments=(verify --rerun "$HEAD_COMMIT") ;;
          *) echo "The input 'command' must be check or verify."; exit 2 ;;
        esac
        node "$GITHUB_ACTION_PATH/dist/kairos.cjs" "${arguments[@]}" ${BASE:+--base "$BASE"}

name: rxcrawl check
description: Checks the links of Markdown, a built site or a live one, and annotates the lines that are wrong.
branding:
  icon: link
  color: blue

inputs:
  args:
    description: What to check, and any flags of `rxcrawl check`. Quotes work as in a shell, but nothing is expanded.
    default: .

runs:
  using: composite
  steps:
    - name: Build rxcrawl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build

    # A key cannot be written twice, so each run saves under its own and starts from the latest.
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/rxcrawl-links.json
        key: rxcrawl-links-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: rxcrawl-links-${{ github.job }}-

    - name: Check the links
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        words=$(xargs printf '%s\n' <<<"$ARGS")
        args=()
        while IFS= read -r word; do args+=("$word"); done <<<"${words:-.}"
        node "$GITHUB_ACTION_PATH/dist/cli.js" check --format github --cache "$RUNNER_TEMP/rxcrawl-links.json" "${args[@]}"

    # A check that failed has learned since when each link fails.
    - if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/rxcrawl-links.json
        key: ${{ steps.restore.outputs.cache-primary-key }}

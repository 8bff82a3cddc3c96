# Compares a pull request with its base, and writes the result to the job's summary.
# Copy it to .github/workflows/, and put your own benchmark in place of `node …/bench.js`.
name: Profile

on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: head
          persist-credentials: false
      - name: Install flamereel
        run: pipx install flamereel
      - name: Compare
        run: |
          flamereel compare --command 'node base/bench.js' --command 'node head/bench.js' \
            --names 'base,pull request' --fail-above 10% -o profile.md -o profile.html
      - name: Write the summary
        if: ${{ !cancelled() && hashFiles('profile.md') != '' }}
        run: |
          cat profile.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('profile.html') != '' }}
        with:
          name: profile
          path: profile.html

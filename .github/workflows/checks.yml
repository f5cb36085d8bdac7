name: Check a change

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install actionlint
        run: |
          "$CONDA/bin/conda" create -q -y -p .tools/actionlint --override-channels -c conda-forge actionlint
      - name: Let bubblewrap make its namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        env:
          UV_PYTHON: ${{ matrix.python }}
          # Ubuntu packages Chromium only as a snap, and the runner already has Chrome.
          CHROMIUM: /usr/bin/google-chrome

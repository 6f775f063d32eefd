name: Prepare for the real CLIs
description: Sets up what the provider CLIs and gh need on an Ubuntu runner.

runs:
  using: composite
  steps:
    # The provider CLIs come from npm, and run on Node.
    - uses: actions/setup-node@v7
      with:
        node-version: 24
    # gh and Gitea come from conda-forge.
    - uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
    # Ubuntu 24.04 restricts the user namespaces that codex's sandbox needs.
    - shell: bash
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    - uses: ./.github/actions/sandbox
    - shell: bash
      run: command -v tmux || { sudo apt-get update -qq && sudo apt-get install -y -qq tmux; }

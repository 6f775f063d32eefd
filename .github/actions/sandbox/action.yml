name: Sandbox
description: Installs bubblewrap and socat on Ubuntu 24.04, whose AppArmor must be told to allow it

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap socat
        echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
          sudo tee /etc/apparmor.d/bwrap
        sudo apparmor_parser -r /etc/apparmor.d/bwrap

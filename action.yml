name: Set up tsbup
description: Install tsbup and, given a project file, start its Kubernetes cluster and services
branding: {icon: database, color: blue}

inputs:
  version:
    description: The release to install, such as v1.2.3; "latest", once there is one; or "source" to build the action's own commit with the Go on PATH
    default: latest
  config:
    description: The path of a project file (tsbup.yaml) to start. Without it, tsbup is only installed
    default: ""
  cache:
    description: Whether to keep the node's and the services' images in the Actions cache
    default: "true"

outputs:
  version:
    description: The version that was installed
    value: ${{ steps.install.outputs.version }}

runs:
  using: composite
  steps:
    - id: install
      name: Install tsbup
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        CONFIG: ${{ inputs.config }}
      run: |
        "$GITHUB_ACTION_PATH/hack/action/install" "$VERSION" "$RUNNER_TEMP/tsbup"
        echo "$RUNNER_TEMP/tsbup" >>"$GITHUB_PATH"
        echo "version=$("$RUNNER_TEMP/tsbup/tsbup" version | cut -d' ' -f2)" >>"$GITHUB_OUTPUT"
        if [[ -n $CONFIG ]]; then
          file=$(realpath -e "$CONFIG")
          echo "TSBUP_FILE=$file" >>"$GITHUB_ENV"
        fi

    - if: inputs.cache == 'true'
      name: Restore the images
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/tsbup/images.tar
        key: tsbup-${{ runner.arch }}-${{ steps.install.outputs.version }}-${{ hashFiles(inputs.config || 'tsbup.yaml') }}

    - if: inputs.cache == 'true'
      name: Load or pull the images
      shell: bash
      run: '"$GITHUB_ACTION_PATH/hack/action/pull" "$RUNNER_TEMP/tsbup/images.tar"'

    - if: inputs.config != ''
      name: Start the cluster
      shell: bash
      run: tsbup start

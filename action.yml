name: kwait
description: Wait until what was deployed to Kubernetes is ready, and say why when it is not.
branding:
  icon: check-circle
  color: green

inputs:
  filename:
    description: Manifests to wait for, one a line. Each is a file, a folder, a glob or a URL.
  kustomize:
    description: A folder with a kustomization to build and wait for.
  helm:
    description: Helm releases to wait for, one [NAMESPACE/]NAME[@REVISION] a line. The job must be allowed to list and watch the namespace's Secrets.
  revision:
    description: For Helm, a revision number or next. For Flux or Argo CD objects in args, commits, one a line; an empty value is then an error.
    # Without a default, an input that is not set would look like one that a misspelt expression left empty.
    default: (not set)
  namespace:
    description: The namespace of objects that name none.
  context:
    description: The kubeconfig context to use.
  contexts:
    description: Kubeconfig contexts or globs, one a line, to wait in each. An empty value is an error.
    default: (not set)
  destination-context:
    description: Contexts into which to follow Argo CD or Flux, one [DESTINATION=]CONTEXT a line.
  timeout:
    description: How long to wait, such as 90s or 10m. The default is 5m.
  args:
    description: Further arguments, one a line, such as deployment/web or --for=delete. No shell reads them, so they take no quotes.

outputs:
  exit-code:
    description: 0 ready, 1 failed, 2 bad usage or input, 3 out of time, 4 no access to the cluster.
    value: ${{ steps.wait.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: download
      name: Download kwait
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/download.sh"

    # The next four steps are for a commit that has no release.
    - id: locate
      if: steps.download.outputs.folder == ''
      name: Find kwait's source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/locate.sh"

    - id: cache
      if: steps.locate.outcome == 'success'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.locate.outputs.key }}

    - id: build
      if: steps.locate.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
      name: Build kwait
      shell: bash
      env:
        FOLDER: ${{ steps.locate.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"

    # Saved before the wait, so that a failed deploy does not cost the next one a build.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.locate.outputs.key }}

    # Inputs reach the script as variables, never as part of its text.
    - id: wait
      name: Wait
      shell: bash
      env:
        FOLDER: ${{ steps.download.outputs.folder || steps.locate.outputs.folder }}
        INPUT_FILENAME: ${{ inputs.filename }}
        INPUT_KUSTOMIZE: ${{ inputs.kustomize }}
        INPUT_HELM: ${{ inputs.helm }}
        INPUT_REVISION: ${{ inputs.revision }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_CONTEXTS: ${{ inputs.contexts }}
        INPUT_DESTINATION_CONTEXT: ${{ inputs.destination-context }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ARGS: ${{ inputs.args }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/wait.sh"

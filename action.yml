name: Council
description: Has a council judge a pull request, keeps one comment up to date, and sets a check.

inputs:
  url:
    description: The address of your Council service, which keeps the council between runs
    required: true
  api-key:
    description: A key of that service with the roles read and run
  github-token:
    description: It needs contents read, pull-requests write and checks write
    default: ${{ github.token }}
  template:
    description: By default release-gate, unless there is a request file
  request:
    description: A request file in JSON or YAML
  question:
    description: By default, the template's
  expect:
    description: The ruling that passes the check
    default: accept
  max-cost:
    description: The limit in US dollars
  name:
    description: The check's name. Each name has its own council and comment
    default: Council

runs:
  using: composite
  steps:
    - name: Build Council
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm run setup
    # Inputs reach the script as variables, so that no text in them is run.
    - name: Judge the pull request
      shell: bash
      env:
        COUNCIL_URL: ${{ inputs.url }}
        COUNCIL_API_KEY: ${{ inputs.api-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        TEMPLATE: ${{ inputs.template }}
        REQUEST: ${{ inputs.request }}
        QUESTION: ${{ inputs.question }}
        EXPECT: ${{ inputs.expect }}
        MAX_COST: ${{ inputs.max-cost }}
        NAME: ${{ inputs.name }}
      run: |
        : "${COUNCIL_URL:?The input url is empty. It must be the address of your Council service.}"
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" pull-request --expect="$EXPECT" --name="$NAME" \
          ${TEMPLATE:+"--template=$TEMPLATE"} ${REQUEST:+"--request=$REQUEST"} \
          ${QUESTION:+"--question=$QUESTION"} ${MAX_COST:+"--max-cost=$MAX_COST"}

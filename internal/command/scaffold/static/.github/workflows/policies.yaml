name: policies

"on":
  pull_request:
  push:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Generate
        run: go generate ./...
      - name: Fail if the committed output is stale
        run: git add --all && git diff --cached --stat --exit-code
      - name: Verify with gator
        run: go tool gator verify ./...
      - name: Test the policies on both engines
        run: go tool lockstep test --policies policies
      - name: Test the values on both engines
        run: go tool lockstep test --policies policies -f values.yaml cases

# For GitHub Actions: save it as .github/workflows/sql.yml, and set the repository's variable
# SQLATTEST_DEB to the address of a package that `scripts/package` made on this release of Ubuntu.
name: SQL
on: pull_request
permissions:
  contents: read
jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge, and the branch that it goes into
      - name: Install
        env:
          PACKAGE: ${{ vars.SQLATTEST_DEB }}
        run: |
          curl --fail --location --output /tmp/sqlattest.deb "$PACKAGE"
          sudo apt-get update
          sudo apt-get install --yes /tmp/sqlattest.deb postgresql
      - name: Summary
        run: sqlattest review --base HEAD^ --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
      - name: Review
        run: sqlattest review --base HEAD^ --format github

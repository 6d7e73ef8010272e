# .github/workflows/networks.yml
name: networks
on: pull_request
permissions:
  contents: read
jobs:
  cnncalc:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # for the commit to compare with
      - uses: OWNER/cnncalc@main
        with:
          paths: models
          strict: true
          against: ${{ github.event.pull_request.base.sha }}
          max-increase: |
            macs=5%
            params=100K

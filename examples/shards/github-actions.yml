# Four shards, each on a runner and an instance of its own, and one verdict.
name: gate
on: [pull_request]

env:
  # With the same key in every job, nobody without it can forge a shard or the evidence.
  YARDSTICK_EVIDENCE_KEY: ${{ secrets.YARDSTICK_EVIDENCE_KEY }}

jobs:
  shard:
    runs-on: ubuntu-latest
    # An image that has yardstick, git and all that ./start.sh needs.
    container: registry.example/rewrite-ci
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # A shard that differs still writes its report, and the merge gives the verdict.
      - run: yardstick replay --suite suite --start ./start.sh --shard "$SHARD/4" --report "json=shards/$SHARD.json" || true
        env:
          SHARD: ${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards/

  gate:
    needs: shard
    # A job that is skipped counts as passed, so this one runs even if a shard is lost, and refuses.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: registry.example/rewrite-ci
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: yardstick merge --suite suite shards/*.json --report html=report.html --evidence evidence.json

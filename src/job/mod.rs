//! The order of the stages: suites, extra runs, shards and the demo.

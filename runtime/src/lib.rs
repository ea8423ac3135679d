//! Starts or reaches a target, runs steps and yields observations.

//! The HTTP boundary: requests out, observations back.

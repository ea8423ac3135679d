//! The demo's legacy app and its two rewrites.

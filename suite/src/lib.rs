//! The model of a yardstick suite, its loading and its digests.

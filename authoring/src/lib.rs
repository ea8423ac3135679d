//! All that makes a suite: recording, inference and calibration.

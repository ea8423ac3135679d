//! Flows against old-fashioned pages, in one shared Chromium.

mod actions;
mod checks;
mod evidence;
mod harness;
mod lifetime;
mod locators;
mod network;
mod site;

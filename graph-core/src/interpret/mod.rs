//! Runs the IR on the host. What it does is what a program means.

pub mod scalar;

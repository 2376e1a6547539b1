//! Runs the `weft` binary as its users do.

mod assets;
mod browser;
mod documents;
mod export;
mod run;
mod saves;
mod scratch;
mod web;

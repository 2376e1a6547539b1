//! A scratch folder, and `weft` run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tempfile::TempDir;

pub const WEFT: &str = env!("CARGO_BIN_EXE_weft");
/// Far more than anything here takes, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// The folder starts with a copy of the documents that lie beside these tests.
pub struct Scratch(TempDir);

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/commands/documents").read_dir().unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), scratch.0.path().join(entry.file_name())).unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, self.read(name).replace(old, new));
    }

    /// The names in one of its folders, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `weft` with the words of this line.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(WEFT);
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn succeeds(&self, line: &str) -> String {
        exits(&mut self.command(line), 0).out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Json {
        serde_json::from_str(&self.succeeds(&format!("{line} --json"))).unwrap()
    }

    /// The line must end with this status, and with a message that has each of the mentions.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, mentions: &[&str]) -> Printed {
        let printed = exits(&mut self.command(line), status);
        assert_mentions(&printed.err, mentions);
        printed
    }
}

#[track_caller]
pub fn exits(command: &mut Command, status: i32) -> Printed {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{out}{err}");
    Printed { out, err }
}

#[track_caller]
pub fn assert_mentions(text: &str, mentions: &[&str]) {
    mentions.iter().for_each(|mention| assert!(text.contains(mention), "no `{mention}` in:\n{text}"));
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process that ends with the test, even if that fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

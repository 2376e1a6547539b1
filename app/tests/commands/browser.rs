//! Headless Chromium, on pages that the test serves on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};

use serde_json::Value as Json;

use crate::scratch::{PATIENCE, Running, Scratch};

const FLAGS: [&str; 10] = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Serves the scratch folder, and calls a function of `browser.js` in a page there.
pub fn call(scratch: &Scratch, function: &str, argument: &Json) -> Json {
    scratch.write("browser.js", include_str!("browser.js"));
    scratch.write("argument.json", argument.to_string());
    scratch.write(
        "test.html",
        format!("<script type=module>(await import('./browser.js')).answer('{function}')</script>"),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = format!("http://{}/test.html", listener.local_addr().unwrap());
    let (root, (sender, answers)) = (scratch.path(""), mpsc::channel());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (root, sender) = (root.clone(), sender.clone());
            std::thread::spawn(move || serve(&stream, &root, &sender));
        }
    });
    let _browser = open(&page, &scratch.path("profile"));
    let mut answer: Json = serde_json::from_slice(&answers.recv_timeout(PATIENCE).expect("an answer")).unwrap();
    assert!(answer["error"].is_null(), "{}", answer["error"].as_str().unwrap_or_default());
    answer["value"].take()
}

fn open(page: &str, profile: &Path) -> Running {
    let mut command = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.parent().unwrap().metadata().unwrap()) == 0 {
        // Chromium refuses to start as root otherwise.
        command.arg("--no-sandbox");
    }
    let started = command.arg(page).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    Running(started.expect("Chromium, on PATH or named by CHROMIUM"))
}

/// Answers one request: a file for `GET`, while what is posted goes to the test.
fn serve(mut stream: &TcpStream, root: &Path, answers: &Sender<Vec<u8>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().trim_start_matches('/');
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()) {
        let mut body = vec![0; length];
        reader.read_exact(&mut body)?;
        return answers.send(body).map_err(io::Error::other);
    }
    let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html" };
    let (status, body) = std::fs::read(root.join(path)).map_or((404, Vec::new()), |body| (200, body));
    write!(stream, "HTTP/1.0 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)
}

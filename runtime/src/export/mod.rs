//! A graph as files that need nothing of weft's compiler to run.

mod read;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weft_codegen::{Reflection, Shader, Target, emit};
use weft_graph::Diagnostic;
use weft_graph::ir::{self, Input};
use weft_graph::plan::{Op, Plan};

pub use read::is_export;
pub(crate) use read::{check_device, load, locate, read_text};

use crate::module::Code;
use crate::{Device, Module, Result, files};

/// Of `graph.ron`. Every release reads all earlier versions.
const VERSION: u32 = 1;
const GRAPH_FILE: &str = "graph.ron";

/// What an export holds. It serialises as `graph.ron` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    version: u32,
    target: Target,
    plan: Plan,
    shaders: Vec<ShaderFiles>,
    #[serde(skip)]
    code: Vec<Shader>,
    /// The inputs' data files, by their names in the export.
    #[serde(skip)]
    data: Vec<(String, PathBuf)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ShaderFiles {
    wgsl: String,
    spirv: String,
    reflection: Reflection,
}

impl Module {
    /// Writes the [`Export`] into a folder, and returns the files.
    pub fn export(&self, folder: impl AsRef<Path>, device: Option<&Device>) -> Result<Vec<PathBuf>> {
        self.exported(device)?.write(folder)
    }

    /// An export that may use this device's features, or with `None` runs on any WebGPU device.
    pub fn exported(&self, device: Option<&Device>) -> Result<Export> {
        let tuned = self.tuned(device.filter(|_| !self.0.options.portable))?;
        let Code::Ir { program, entries, .. } = &tuned.0.code else {
            return Err(Diagnostic::new("this is an export already").help("export its document instead").into());
        };
        // The folders that lead to a source depend on where weft was run, and an export must not.
        let (mut program, mut plan) = (program.clone().into_program(), Plan::clone(&tuned.0.plan));
        program.sources.items_mut().iter_mut().for_each(|source| strip_folders(&mut source.name));
        plan.body.walk_mut(&mut |step| {
            if let Op::Compute(formula) = &mut step.op {
                let excerpts = formula.checks.iter_mut().filter_map(|check| check.site.excerpt.as_mut());
                excerpts.for_each(|excerpt| strip_folders(&mut excerpt.file));
            }
        });
        let target = self.0.options.target(device);
        let code = emit(&ir::verify(program)?, entries, &target)?;
        let mut names = Names::default();
        let describe = |shader: &Shader| {
            let name = names.fresh(&shader.name);
            let (wgsl, spirv) = (format!("{name}.wgsl"), format!("{name}.spv"));
            ShaderFiles { wgsl, spirv, reflection: shader.reflection.clone() }
        };
        let shaders = code.iter().map(describe).collect();
        let data = plan.inputs.iter_mut().filter_map(|input| move_data(input, &mut names)).collect();
        Ok(Export { version: VERSION, target, plan, shaders, code, data })
    }
}

impl Export {
    /// Each file's path in the export and its bytes, with `graph.ron` last.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let mut all = Vec::new();
        for (names, shader) in self.shaders.iter().zip(&self.code) {
            all.push((names.wgsl.clone(), shader.wgsl.clone().into_bytes()));
            all.push((names.spirv.clone(), shader.spirv()?.iter().flat_map(|word| word.to_le_bytes()).collect()));
        }
        for (name, source) in &self.data {
            let failed = |error| Diagnostic::new(format!("cannot read `{}`: {error}", source.display()));
            read_data(name, source, &mut all, &mut Vec::new()).map_err(failed)?;
        }
        let style = ron::ser::PrettyConfig::new().new_line("\n").depth_limit(4);
        let graph = ron::ser::to_string_pretty(self, style).map_err(|error| Diagnostic::new(error.to_string()))?;
        all.push((GRAPH_FILE.to_owned(), format!("{}{graph}\n", read::OPENING).into_bytes()));
        Ok(all)
    }

    /// Writes the files into a folder, which is made if need be, and returns them. If any cannot be
    /// written, none is replaced. Other files in the folder stay.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let (folder, mut batch, mut written) = (folder.as_ref(), files::Batch::default(), Vec::new());
        let graph = folder.join(GRAPH_FILE);
        if graph.exists() && locate(&graph).is_none() {
            let message = format!("`{}` is not an export, so it will not be replaced", graph.display());
            return Err(Diagnostic::new(message).help("export to another folder").into());
        }
        for (name, bytes) in self.files()? {
            let path = folder.join(name);
            let parent = path.parent().unwrap_or(folder);
            let failed = |error| Diagnostic::new(format!("cannot make the folder `{}`: {error}", parent.display()));
            std::fs::create_dir_all(parent).map_err(failed)?;
            batch.add_bytes(&path, &bytes).map_err(Diagnostic::from)?;
            written.push(path);
        }
        batch.commit().map_err(Diagnostic::from)?;
        Ok(written)
    }
}

fn strip_folders(name: &mut Arc<str>) {
    *name = Path::new(&**name).file_name().map_or(name.clone(), |file| file.to_string_lossy().into());
}

/// Points an input at the copy of its file, and returns the copy's name with the original.
fn move_data(input: &mut Input, names: &mut Names) -> Option<(String, PathBuf)> {
    let source = input.file.take()?;
    let extension = source.extension().filter(|_| !source.is_dir()).map(|extension| extension.to_string_lossy());
    let name = format!("data/{}{}", names.fresh(&input.name), extension.map_or(String::new(), |end| format!(".{end}")));
    input.file = Some(name.clone().into());
    Some((name, source))
}

/// `within` has the folders around it, so that a link back to one of them is not followed.
fn read_data(
    name: &str,
    source: &Path,
    all: &mut Vec<(String, Vec<u8>)>,
    within: &mut Vec<PathBuf>,
) -> std::io::Result<()> {
    let source = source.canonicalize()?;
    if !source.is_dir() {
        all.push((name.to_owned(), std::fs::read(source)?));
    } else if !within.contains(&source) {
        let mut entries = source.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        entries.sort();
        within.push(source);
        for entry in entries.iter().filter(|entry| files::is_data_path(entry)) {
            let inner = entry.file_name().unwrap_or_default().to_string_lossy();
            if !inner.starts_with('.') {
                read_data(&format!("{name}/{inner}"), entry, all, within)?;
            }
        }
        within.pop();
    }
    Ok(())
}

/// File names that are distinct and allowed on every system.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn fresh(&mut self, wanted: &str) -> String {
        let allowed = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
        let stem: String = wanted.chars().map(allowed).take(48).collect();
        let is_reserved = matches!(
            stem.to_lowercase().trim_end_matches(char::is_numeric),
            "" | "con" | "prn" | "aux" | "nul" | "com" | "lpt"
        );
        let is_free = !is_reserved && !self.0.contains(&stem.to_lowercase());
        // No stem has a dash, so a numbered name is never taken.
        let name = if is_free { stem } else { format!("{stem}-{}", self.0.len()) };
        self.0.insert(name.to_lowercase());
        name
    }
}

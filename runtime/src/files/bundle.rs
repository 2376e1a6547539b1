//! Heaps and packs, whose items are the files of a folder or of an `.npz` archive.
//!
//! What lies inside a member has the member's name and a dot in front of its own, as in
//! `view.far.npy`, or lies in a folder or archive of the member's name.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use image::ImageFormat;
use weft_graph::types::{Member, PackType, Type, WireType};
use weft_graph::value::{Heap, Pack, Plain, Value};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Format, Outcome, cell, decode, elements, npy, read_path};

/// Deflate cannot shrink data further, so an entry that claims more is broken.
const BEST_COMPRESSION: u64 = 1032;

/// What stands for a pack's member that is a heap with no items, and so has no files of its own.
static EMPTY_HEAP: LazyLock<Value> = LazyLock::new(|| Value::zero(&WireType::array(Type::F32, 1)));

pub struct Bundle {
    /// In the natural order of their keys.
    entries: Vec<Entry>,
    store: Store,
}

enum Store {
    Folder(PathBuf),
    Archive(ZipArchive<BufReader<File>>),
}

#[derive(Clone)]
struct Entry {
    /// The name without its extension.
    key: String,
    name: PathBuf,
    /// Its place in an archive.
    position: usize,
    is_folder: bool,
}

impl Entry {
    /// `None` for what systems and people leave beside data: hidden files, notes and the like. An
    /// image in a format that weft lacks counts, so that it is reported rather than missed.
    fn new(name: PathBuf, position: usize, is_folder: bool) -> Option<Entry> {
        let hidden = name.file_name()?.to_string_lossy().starts_with('.');
        let is_data = Format::of_extension(&name).is_some() || ImageFormat::from_path(&name).is_ok();
        let key = if is_folder { name.clone() } else { name.with_extension("") };
        let key = key.to_string_lossy().replace('/', ".");
        (!hidden && (is_data || is_folder)).then_some(Entry { key, name, position, is_folder })
    }
}

impl Bundle {
    pub fn folder(path: &Path) -> Outcome<Bundle> {
        let mut entries = Vec::new();
        for found in fs::read_dir(path)? {
            let found = found?;
            entries.extend(Entry::new(found.file_name().into(), 0, found.path().is_dir()));
        }
        Ok(Self::sorted(entries, Store::Folder(path.to_owned())))
    }

    pub fn archive(path: &Path) -> Outcome<Bundle> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let mut entries = Vec::new();
        for (position, name) in archive.file_names().enumerate() {
            entries.extend(Entry::new(name?.as_ref().into(), position, false));
        }
        Ok(Self::sorted(entries, Store::Archive(archive)))
    }

    fn sorted(mut entries: Vec<Entry>, store: Store) -> Bundle {
        entries.sort_by(|a, b| natord::compare_ignore_case(&a.key, &b.key).then_with(|| a.name.cmp(&b.name)));
        Bundle { entries, store }
    }

    pub fn read(&mut self, ty: &WireType) -> Outcome<Value> {
        self.read_under("", ty)
    }

    fn read_under(&mut self, prefix: &str, ty: &WireType) -> Outcome<Value> {
        let item = match ty {
            WireType::Pack(pack) => return self.read_pack(prefix, pack),
            WireType::Plain(ty @ Type::Struct(_)) => return self.read_struct(prefix, ty),
            WireType::Heap(item) => Some(WireType::clone(item)),
            WireType::MixedHeap => None,
            _ => return self.read_only_entry(ty),
        };
        let entries: Vec<_> = self.under(prefix).filter(|entry| !entry.is_folder).cloned().collect();
        let items = entries.iter().map(|entry| self.read_entry(entry, item.as_ref())).collect::<Outcome<_>>()?;
        Ok(Value::Heap(Heap { item, items }))
    }

    /// An archive is how NumPy compresses a single array.
    fn read_only_entry(&mut self, ty: &WireType) -> Outcome<Value> {
        match (&self.entries[..], &self.store) {
            ([entry], Store::Archive(_)) => self.read_entry(&entry.clone(), Some(ty)),
            (_, Store::Archive(_)) => Err(format!("it holds [{}], while `{ty}` is one array", self.keys()).into()),
            _ => Err(format!("a folder holds a heap or a pack, while `{ty}` takes one file").into()),
        }
    }

    fn read_struct(&mut self, prefix: &str, ty: &Type) -> Outcome<Value> {
        let mut bytes = vec![0; ty.size() as usize];
        for (name, offset, part) in cell::named_parts(ty) {
            let field = self.read_member(&format!("{prefix}{name}"), &part.into())?;
            let (.., own) = elements(&field)?;
            bytes[offset as usize..][..own.len()].copy_from_slice(own);
        }
        Ok(Plain::try_from((ty.clone(), bytes))?.into())
    }

    fn read_pack(&mut self, prefix: &str, pack: &PackType) -> Outcome<Value> {
        let mut members = Vec::new();
        for Member { name, ty } in &pack.members {
            members.push((name.clone(), self.read_member(&format!("{prefix}{name}"), ty)?));
        }
        Ok(Value::Pack(Pack { name: pack.name.clone(), members }))
    }

    fn read_member(&mut self, key: &str, ty: &WireType) -> Outcome<Value> {
        let inner = format!("{key}.");
        let has_members = ty.element().is_none() || matches!(ty, WireType::Plain(Type::Struct(_)));
        let found: Vec<_> = self.entries.iter().filter(|entry| entry.key == key).cloned().collect();
        match &found[..] {
            [entry] => self.read_entry(entry, Some(ty)),
            [a, b, ..] => {
                Err(format!("both `{}` and `{}` could be `{key}`", a.name.display(), b.name.display()).into())
            }
            [] if has_members && self.under(&inner).next().is_some() => self.read_under(&inner, ty),
            [] => Err(format!("it has nothing named `{key}`, only [{}]", self.keys()).into()),
        }
    }

    fn keys(&self) -> String {
        Vec::from_iter(self.entries.iter().take(20).map(|entry| &entry.key[..])).join(", ")
    }

    fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.key.starts_with(prefix))
    }

    fn read_entry(&mut self, entry: &Entry, ty: Option<&WireType>) -> Outcome<Value> {
        if let Some(ty) = ty.filter(|ty| ty.is_heap())
            && self.read_entry(entry, Some(&EMPTY_HEAP.ty())).is_ok_and(|value| value == *EMPTY_HEAP)
        {
            return Ok(Value::zero(ty));
        }
        let value = match &mut self.store {
            Store::Folder(folder) => read_path(&folder.join(&entry.name), ty),
            Store::Archive(archive) => read_archived(archive, entry, ty),
        };
        Ok(value.map_err(|cause| format!("in `{}`: {cause}", entry.name.display()))?)
    }
}

fn read_archived(archive: &mut ZipArchive<BufReader<File>>, entry: &Entry, ty: Option<&WireType>) -> Outcome<Value> {
    let format = Format::of_extension(&entry.name).ok_or("weft does not read this format")?;
    if let Some(ty) = ty {
        format.check_holds(ty)?;
    }
    let mut file = archive.by_index(entry.position)?;
    let length = file.size().min(file.compressed_size().saturating_mul(BEST_COMPRESSION));
    let value = decode(format, &mut file, length, ty)?;
    // The checksum is compared at the entry's end.
    io::copy(&mut file, &mut io::sink())?;
    Ok(value)
}

/// The files that hold a heap or pack, and how the names of each heap's items begin.
#[derive(Default)]
struct Contents<'a> {
    files: Vec<(String, &'a Value)>,
    heaps: Vec<String>,
}

impl<'a> Contents<'a> {
    fn of(value: &'a Value) -> Self {
        let mut contents = Self::default();
        contents.add(String::new(), value);
        contents
    }

    fn add(&mut self, prefix: String, value: &'a Value) {
        match value {
            Value::Pack(pack) => {
                pack.members.iter().for_each(|(name, member)| self.add(format!("{prefix}{name}."), member))
            }
            Value::Heap(heap) if prefix.is_empty() || !heap.items.is_empty() => {
                self.files
                    .extend(heap.items.iter().enumerate().map(|(k, item)| (format!("{prefix}arr_{k}.npy"), item)));
                self.heaps.push(prefix);
            }
            Value::Heap(_) => self.add(prefix, &EMPTY_HEAP),
            _ => self.files.push((format!("{prefix}npy"), value)),
        }
    }
}

pub fn write_archive(file: &mut (impl Write + Seek), value: &Value) -> Outcome<()> {
    let mut archive = ZipWriter::new(file);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, item) in Contents::of(value).files {
        archive.start_file(name, options)?;
        npy::write(&mut archive, item)?;
    }
    archive.finish()?;
    Ok(())
}

/// The name and value of each file that belongs in the folder.
pub fn files_for_folder<'a>(path: &Path, value: &'a Value) -> Outcome<Vec<(String, &'a Value)>> {
    let Contents { files, heaps } = Contents::of(value);
    let replaced: HashSet<_> = files.iter().map(|(name, _)| Path::new(name)).collect();
    let old = Bundle::folder(path)?;
    let mut items = heaps.iter().flat_map(|prefix| old.under(prefix));
    if let Some(stale) = items.find(|entry| !entry.is_folder && !replaced.contains(&*entry.name)) {
        let name = stale.name.display();
        return Err(format!("it already holds `{name}`, which would read back as an item of the heap").into());
    }
    Ok(files)
}

use std::sync::Arc;

use image::{ImageEncoder, codecs::png::PngEncoder};
use tempfile::tempdir;
use weft_graph::types::{EnumType, Field, Scalar, StructType};
use weft_graph::value::{Heap, Number, Pack, TexelFormat, Texture};

use super::*;

const VEC2: Type = Type::Vector(Scalar::F32, 2);
const VEC3: Type = Type::Vector(Scalar::F32, 3);

fn floats(element: Type, shape: &[u32], numbers: &[f32]) -> Value {
    Value::Array(Array { element, shape: shape.to_vec(), bytes: bytemuck::cast_slice(numbers).to_vec() })
}

/// `struct Body { alive: bool, at: Vec2, kind: Kind }`, which has padding.
fn bodies(rows: &[[f64; 4]]) -> Value {
    let kind =
        Type::Enum(Arc::new(EnumType { name: "Kind".into(), variants: vec![("Ice".into(), 0), ("Rock".into(), 5)] }));
    let fields =
        [("alive", Type::BOOL), ("at", VEC2), ("kind", kind)].map(|(name, ty)| Field { name: name.into(), ty });
    let element = Type::Struct(Arc::new(StructType { name: "Body".into(), fields: fields.into() }));
    let body = |row: &[f64; 4]| Plain::from_numbers(element.clone(), row.map(Number::Float)).bytes().to_vec();
    let bytes = rows.iter().flat_map(body).collect();
    Value::Array(Array { element, shape: vec![rows.len() as u32], bytes })
}

fn npy_file(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    let latin = encoding_rs::mem::encode_latin1_lossy(&header);
    [b"\x93NUMPY\x01\x00", &(latin.len() as u16).to_le_bytes()[..], &latin, data].concat()
}

fn load(name: &str, content: impl AsRef<[u8]>, ty: &WireType) -> Result<Value, FileError> {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    read(&folder.path().join(name), ty)
}

#[track_caller]
fn reads_as(name: &str, content: impl AsRef<[u8]>, wanted: &Value) {
    assert_eq!(load(name, content, &wanted.ty()).as_ref(), Ok(wanted));
}

#[track_caller]
fn refuses(name: &str, content: impl AsRef<[u8]>, ty: WireType, mention: &str) {
    let message = load(name, content, &ty).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(mention), "{message}");
}

#[track_caller]
fn survives(name: &str, value: &Value) {
    let folder = tempdir().unwrap();
    write(&folder.path().join(name), value).unwrap();
    assert_eq!(read(&folder.path().join(name), &value.ty()).as_ref(), Ok(value));
}

#[test]
fn npy_in_any_order_and_dtype() {
    let wanted = floats(VEC3, &[2], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    reads_as("a.npy", npy_file("'|u1'", "False", "2, 3", &[0, 1, 2, 3, 4, 5]), &wanted);
    reads_as("a.NPY", npy_file("'>i2'", "True", "2, 3", &[0, 0, 0, 3, 0, 1, 0, 4, 0, 2, 0, 5]), &wanted);
    reads_as("a.npy", npy_file("'>f8'", "False", "", &2.5f64.to_be_bytes()), &2.5f32.into());
    let complex = npy_file("'<c16'", "False", "1,", bytemuck::cast_slice(&[1.0f64, -2.0]));
    reads_as("a.npy", complex, &floats(VEC2, &[1], &[1.0, -2.0]));
}

#[test]
fn npy_fields_are_matched_by_name() {
    let descr = "[('kind', '|u1'), ('', '|V1'), ('größe', '|S2'), ('at', '|i1', (2,)), ('alive', '|b1')]";
    reads_as(
        "a.npy",
        npy_file(descr, "False", "1,", &[5, 9, b'h', b'i', 255, 2, 1]),
        &bodies(&[[1.0, -1.0, 2.0, 5.0]]),
    );
    let ty = bodies(&[]).ty();
    refuses("a.npy", npy_file(descr, "False", "1,", &[4, 0, 0, 0, 0, 0, 0]), ty.clone(), "[0].kind is 4, which `Kind`");
    refuses("a.npy", npy_file("[('alive', '|b1')]", "False", "1,", &[1]), ty, "has a field `at`");
}

#[test]
fn npy_that_does_not_fit_is_refused() {
    let integers = || WireType::array(Type::I32, 1);
    let doubles = |numbers: &[f64]| npy_file("'<f8'", "False", "2,", bytemuck::cast_slice(numbers));
    refuses("a.npy", doubles(&[1.0, 2.5]), integers(), "element [1] is 2.5, which `i32` cannot hold");
    refuses("a.npy", doubles(&[f64::NAN, 0.0]), integers(), "element [0] is NaN");
    refuses("a.npy", doubles(&[1e300, 0.0]), WireType::array(Type::F32, 1), "1e300");
    refuses("a.npy", doubles(&[1.0]), integers(), "cut short");
    refuses(
        "a.npy",
        doubles(&[1.0, 2.0]),
        WireType::array(VEC3, 1),
        "shape is [2], while `NdArray<Vec3>` takes [any, 3]",
    );
    refuses("a.npy", npy_file("'<i4'", "False", "9999999999999999999,", &[]), integers(), "cut short");
    refuses("a.npy", npy_file("'|O'", "False", "1,", &[]), integers(), "pickled");
    refuses("a.npy", "1,2,3", integers(), "not NumPy's");
    refuses("a.npy", "", Type::Handle(Arc::new(integers())).into(), "Bindless");
}

#[test]
fn an_array_becomes_a_texture_as_on_a_wire() {
    let texture = |texel: [f32; 4]| {
        let bytes = bytemuck::cast_slice(&texel).to_vec();
        Value::Texture(Texture { format: TexelFormat::Float, shape: vec![1, 1], bytes })
    };
    reads_as("a.npy", npy_file("'|u1'", "False", "1, 1", &[3]), &texture([3.0, 3.0, 3.0, 1.0]));
    reads_as("a.npy", npy_file("'|u1'", "False", "1, 1, 2", &[3, 4]), &texture([3.0, 4.0, 0.0, 1.0]));
    survives("a.exr", &texture([-3.0, 0.1, 1e6, 0.5]));
}

#[test]
fn values_survive_every_format_that_holds_them() {
    let people = bodies(&[[1.0, 0.1, -2.0, 5.0], [0.0, 1e-9, 4.0, 0.0]]);
    let grid = floats(Type::F32, &[2, 3], &[0.0, 1.0, 0.2, 0.4, 0.6, 0.8]);
    for name in ["a.npy", "a.csv", "a.tsv"] {
        [
            &people,
            &grid,
            &bodies(&[]),
            &floats(VEC2, &[0], &[]),
            &7i64.into(),
            &floats(Type::Matrix(2), &[1], &[1.0, 2.0, 3.0, 4.0]),
        ]
        .into_iter()
        .for_each(|value| survives(name, value));
    }
    survives("a.png", &grid);
    survives(
        "a.png",
        &Value::Texture(Texture { format: TexelFormat::Unorm8, shape: vec![1, 1], bytes: vec![1, 2, 3, 4] }),
    );
    let heap = |count| {
        let items = (0..count).map(|k| floats(Type::F32, &[1], &[k as f32])).collect();
        Value::Heap(Heap { item: Some(WireType::array(Type::F32, 1)), items })
    };
    let pack = |members: Vec<(&str, Value)>| {
        Value::Pack(Pack {
            name: None,
            members: members.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        })
    };
    let scene = pack(vec![("rows", heap(12)), ("none", heap(0)), ("view", pack(vec![("far", 2.0f32.into())]))]);
    let mixed = Value::Heap(Heap { item: None, items: vec![grid, floats(Type::I32, &[1], &[0.0])] });
    for name in ["a.npz", "folder"] {
        [&heap(12), &heap(0), &scene, &mixed].into_iter().for_each(|value| survives(name, value));
    }
}

#[test]
fn an_archive_gives_a_struct_by_name_or_its_only_array() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("a.npz");
    let save = |members: &[(&str, &Value)]| {
        let members = members.iter().map(|&(name, value)| (name.into(), value.clone())).collect();
        write(&file, &Value::Pack(Pack { name: None, members })).unwrap();
    };
    let at = floats(Type::F32, &[2], &[1.0, 2.0]);
    save(&[("at", &at)]);
    assert_eq!(read(&file, &at.ty()), Ok(at.clone()));
    save(&[("kind", &5.into()), ("at", &at), ("alive", &true.into())]);
    let Value::Array(Array { element, bytes, .. }) = bodies(&[[1.0, 1.0, 2.0, 5.0]]) else { unreachable!() };
    assert_eq!(read(&file, &element.clone().into()), Ok(Plain::from_bytes(element, bytes).unwrap().into()));
    assert!(read(&file, &at.ty()).unwrap_err().to_string().contains("holds [alive, at, kind]"));
}

#[test]
fn a_folder_is_read_in_natural_order_without_its_litter() {
    let folder = tempdir().unwrap();
    for (name, content) in [("a10.csv", "10"), ("A2.csv", "2"), ("notes.txt", "?"), ("._a1.csv", "?")] {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let item = Some(WireType::array(Type::F32, 1));
    let heap = Value::Heap(Heap { item, items: [2.0, 10.0].map(|number| floats(Type::F32, &[1], &[number])).into() });
    assert_eq!(read(folder.path(), &heap.ty()), Ok(heap.clone()));
    assert!(write(folder.path(), &heap).unwrap_err().to_string().contains("already holds `A2.csv`"));
}

#[test]
fn an_image_is_turned_upright() {
    let turn_right = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0".as_slice(), &[0; 4]].concat();
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    encoder.set_exif_metadata(turn_right).unwrap();
    encoder.write_image(bytemuck::cast_slice(&[1u16, 65535]), 2, 1, image::ExtendedColorType::L16).unwrap();
    reads_as("a.png", &png, &floats(Type::F32, &[2, 1], &[1.0 / 65535.0, 1.0]));
    refuses("a.png", &png, WireType::array(Type::F32, 1), "an image holds");
}

#[test]
fn tables_as_people_save_them() {
    let wanted = floats(VEC2, &[2], &[1.0, 2.5, 3000.0, -4.0]);
    for text in [
        "1,2.5\n3000,-4",
        "\u{feff}x,y\r\n1, 2.5\r\n\r\n3000, -4\r\n,\r\n",
        "Run 7, as measured\n\na;b;\n1;2,5;\n# a \"comment\n3.000,0;−4;\n",
        "1\t2,5\r3000\t-4",
        "1.0e+00  2.5e+00\n3.0e+03 -4.0e+00\n",
        ",0,1\n0,1,2.5\n1,\"3,000\",-4\n",
        "x,y\nm,m/s\n1,2.5\n3000,-4\n",
        "first,1,2.5\nsecond,3000,-4\n",
        "name,Y (m),x\n\"a,\nb\",2.5,1\nc,-4,3000\n",
    ] {
        reads_as("a.csv", text, &wanted);
    }
    let list = floats(Type::F32, &[2], &[1.5, 2.5]);
    ["1.5,2.5", "Run 7\n1.5\n2.5", "mass\n1,5\n2,5\n", "mass,\n1.5,\n2.5,\n", "mass,note\n1.5,ok\n2.5,late\n"]
        .iter()
        .for_each(|text| reads_as("a.csv", text, &list));
    reads_as("a.csv", "# kind,at_x,at_y,alive\nRock,1,2,TRUE\n", &bodies(&[[1.0, 1.0, 2.0, 5.0]]));
}

#[test]
fn a_broken_or_ambiguous_table_names_the_place() {
    let pairs = || WireType::array(VEC2, 1);
    refuses("a.csv", "1,2\r\n\r\n# note\r\n5,oops\r\n", pairs(), "line 4, column 2 is `oops`");
    refuses("a.csv", "1,2\n3\n", pairs(), "line 2 has 1 cells");
    refuses("a.csv", "1,2\n#N/A,3\n", pairs(), "`#N/A`");
    refuses("a.tsv", "1,234\t2\n", pairs(), "may be 1234 or 1.234");
    refuses("a.csv", "1..5\n2\n", WireType::array(Type::F32, 1), "line 1, column 1 is `1..5`");
    for gap in ["\"\"", "about 1.5", "１.５", "$1.5"] {
        refuses("a.csv", format!("mass\n{gap}\n2.5\n"), WireType::array(Type::F32, 1), "line 2, column 1 is");
    }
    refuses("a.csv", "Title\nx,y\n1,2\n3,4\n", WireType::array(Type::F32, 1), "2 columns");
    refuses("a.csv", "", pairs(), "empty");
    refuses("a.csv", "1,5\n2,5\n", WireType::array(Type::F32, 1), "decimal commas");
    refuses("a.csv", "alive,at.x,at.y\n1,2,3\n", bodies(&[]).ty(), "needs a column `kind`");
}

#[test]
fn text_past_the_limit_is_not_read() {
    let refusal = decode(Format::Obj, &mut std::io::repeat(b'v'), DATA_TEXT_BYTES + 1, None).unwrap_err();
    assert!(refusal.to_string().contains("past the limit"));
}

#[test]
fn a_mesh_is_its_triangles() {
    let square = "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 \\\n3 -1 # a quad\n";
    let corners = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 0., 0., 1., 1., 0., 0., 1., 0.];
    reads_as("a.obj", square, &floats(mesh::triangle(), &[2], &corners));
    refuses("a.obj", "v 0 0 0\nf 1 1 2\ns off\n", WireType::array(mesh::triangle(), 1), "line 2: the face");
    refuses("a.obj", "v 0 0 0\nv 1 oops 0\n", WireType::array(mesh::triangle(), 1), "line 2");
}

#[test]
fn a_batch_that_fails_replaces_nothing() {
    let folder = tempdir().unwrap();
    let kept = folder.path().join("kept.npy");
    replace(&kept, b"old").unwrap();
    let mut batch = Batch::default();
    batch.add(&kept, &1.0f32.into()).unwrap();
    let failure = batch.add(&folder.path().join("empty.png"), &floats(Type::F32, &[0, 3], &[])).unwrap_err();
    assert!(failure.to_string().contains("at least one pixel"));
    drop(batch);
    assert_eq!(std::fs::read(&kept).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_suggests_a_type() {
    let folder = tempdir().unwrap();
    let suggested = |name: &str, content: &[u8]| {
        std::fs::write(folder.path().join(name), content).unwrap();
        natural_type(&folder.path().join(name)).unwrap().to_string()
    };
    assert_eq!(suggested("a.npy", &npy_file("'<f8'", "False", "1, 3", &[0; 24])), "NdArray<Vec3>");
    assert_eq!(suggested("b.csv", b"x,y,z\n1,2,3\n"), "NdArray<Vec3>");
    assert_eq!(natural_type(folder.path()).unwrap().to_string(), "Heap<NdArray<Vec3>>");
    assert_eq!(suggested("c.npy", &npy_file("'<i8'", "False", "1, 5", &[0; 40])), "NdArray<i32, 2>");
    assert_eq!(natural_type(folder.path()), Ok(WireType::MixedHeap));
}

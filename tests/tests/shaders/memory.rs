use weft_graph::ir::{Builtin, Part, Place, Update, ValueId};
use weft_graph::types::{Scalar, Type};
use weft_graph::value::Number;

use crate::{Kernel, assert_none};

/// It ends in a part of a workgroup, and of a thread's four elements.
const LENGTH: usize = 1031;

fn array_of(item: impl Into<Type>, count: u32) -> Type {
    Type::Array(item.into().into(), count)
}

fn elements() -> Vec<Type> {
    use Scalar::*;
    let tuple = |parts: &[Type]| Type::Tuple(parts.into());
    let vectors = [(U8, 3), (I16, 3), (Bool, 4), (F32, 2), (F32, 3), (I32, 4), (F64, 2), (F16, 3)];
    let mixed = tuple(&[Bool.into(), Type::Vector(F32, 3), I16.into(), Type::Matrix(2), U8.into()]);
    let others = [
        Type::Matrix(2),
        Type::Matrix(3),
        array_of(U8, 7),
        array_of(F32, 65),
        array_of(array_of(I16, 3), 43),
        array_of(mixed.clone(), 7),
        tuple(&[U8.into(), I16.into(), I8.into()]),
        tuple(&[U8.into(), I64.into()]),
        mixed,
    ];
    Scalar::ALL
        .map(Type::from)
        .into_iter()
        .chain(vectors.map(|(of, count)| Type::Vector(of, count)))
        .chain(others)
        .collect()
}

/// Small, so that sums of them are exact in every float.
fn varied(seed: usize) -> impl Fn(usize, usize, Scalar) -> Number {
    move |at, k, _| Number::Integer(((at * 7 + k * 13 + seed) % 23) as i128 - 11)
}

/// The thread's index times `factor`, modulo `count`.
fn scattered(kernel: &mut Kernel, factor: i32, count: u32) -> ValueId {
    let [factor, count] = [factor, count as i32].map(|number| kernel.body.constant(number));
    let product = kernel.body.builtin(Builtin::Mul, &[kernel.index, factor]);
    kernel.body.builtin(Builtin::Rem, &[product, count])
}

#[test]
fn elements_are_copied_whole() {
    let copy = |ty: &Type, is_own: bool| {
        let mut kernel = Kernel::new(LENGTH);
        let value = kernel.input("from", ty, varied(0));
        let (to, index) = (kernel.array("to", ty, true, varied(1)), scattered(&mut kernel, 17, LENGTH as u32));
        kernel.body.store(Place::element(to, vec![if is_own { kernel.index } else { index }]), value);
        kernel.differences(&ty.to_string(), 0.0)
    };
    assert_none(elements().iter().flat_map(|ty| [true, false].map(|is_own| copy(ty, is_own))));
}

#[test]
fn a_part_is_written_without_its_neighbours() {
    assert_none(elements().iter().filter(|ty| ty.part_count() > 0).map(|ty| {
        let mut kernel = Kernel::new(LENGTH);
        let (from, mut path, mut part) = (kernel.array("from", ty, false, varied(0)), Vec::new(), ty.clone());
        while part.part_count() > 0 {
            let position = part.part_count().saturating_sub(2);
            path.push(match part {
                Type::Tuple(_) => Part::Fixed(position),
                _ => Part::Indexed {
                    index: scattered(&mut kernel, 5 + 6 * path.len() as i32, part.part_count()),
                    proved: false,
                },
            });
            part = part.part(position).unwrap();
            let to = kernel.array(&format!("depth{}", path.len()), ty, true, varied(1));
            let [from, to] =
                [from, to].map(|array| Place { path: path.clone(), ..Place::element(array, vec![kernel.index]) });
            let value = kernel.body.load(from);
            kernel.body.store(to, value);
        }
        kernel.differences(&ty.to_string(), 0.0)
    }));
}

#[test]
fn updates_of_shared_elements_are_all_made() {
    let updates = [Update::Add, Update::Sub, Update::And, Update::Or, Update::Xor, Update::Min, Update::Max];
    let scalar_of =
        |ty: &Type| ty.components().map(|(of, _)| of).or(matches!(ty, Type::Matrix(_)).then_some(Scalar::F32));
    assert_none(elements().iter().filter_map(|ty| {
        let (mut kernel, scalar) = (Kernel::new(LENGTH), scalar_of(ty).filter(|scalar| scalar.size() <= 4)?);
        let (value, bin) = (kernel.input("from", ty, varied(0)), scattered(&mut kernel, 1, 37));
        for (update, builtin) in updates.into_iter().filter_map(|update| Some((update, update.builtin()?))) {
            if builtin.domain().contains(scalar) {
                let bins = kernel.array(builtin.name(), ty, true, varied(1));
                kernel.body.update(Place::element(bins, vec![bin]), update, value);
            }
        }
        kernel.is_also_portable = scalar == Scalar::F32;
        Some(kernel.differences(&ty.to_string(), 0.0))
    }));
}

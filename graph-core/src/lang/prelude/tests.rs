use super::super::items::{Def, PRELUDE};
use super::super::resolve::numeric_types;
use super::super::{Compiler, lower};
use super::Intrinsic;
use crate::Diagnostics;

/// Generic code is checked only where it is used, so this uses it all.
#[test]
fn every_built_in_compiles_for_every_type_that_has_it() {
    let mut compiler = Compiler::new();
    let types: Vec<_> = numeric_types().map(|ty| compiler.import_type(&ty.into())).collect();
    for block in compiler.items.modules[PRELUDE].impls.clone() {
        let uses = match compiler.class_of(block) {
            Some(class) => types.iter().filter(|ty| class.contains(ty, true)).map(|ty| vec![ty.clone()]).collect(),
            None => Vec::from_iter((compiler.impl_arity(Some(block)) == 0).then(Vec::new)),
        };
        for (def, arguments) in
            compiler.items.members_of(block).into_iter().flat_map(|def| uses.iter().map(move |one| (def, one)))
        {
            let outcome = match def {
                Def::Constant(id) => compiler.constant_item(id, arguments).map(drop),
                Def::Function(id) => {
                    let declared = compiler.items.functions[id].ast.clone();
                    assert!(declared.intrinsic.iter().all(|name| Intrinsic::named(name).is_some()), "{declared:?}");
                    if declared.intrinsic.is_some() || !declared.generics.is_empty() {
                        continue;
                    }
                    compiler.instance(id, arguments.clone(), None).and_then(|instance| {
                        let body = compiler.body(instance)?;
                        let passing =
                            lower::naturally(&mut compiler, &body).expect("no built-in takes a tuple of references");
                        compiler
                            .specialised(instance, passing)
                            .and_then(|function| compiler.complete_all(vec![function]))
                    })
                }
                _ => unreachable!("an `impl` block holds functions and constants"),
            };
            _ = compiler.conclude(outcome);
        }
    }
    let errors = Diagnostics(compiler.take_diagnostics());
    assert!(errors.0.is_empty(), "{errors}");
    crate::ir::verify(compiler.program).unwrap_or_else(|flaw| panic!("{flaw}"));
}

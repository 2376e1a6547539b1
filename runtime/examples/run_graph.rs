//! Runs a graph on the best device there is: `cargo run -p weft-runtime --example run_graph`.

use weft_runtime::{Module, Processor, Result, Session};

fn main() -> Result<()> {
    let module = Module::parse(include_str!("norm.ron"))?;
    let mut session = Session::new(&Processor::best(), &module)?;
    session.set_slice("x", &[3], &[2.0_f32, 3.0, 6.0])?;
    session.run()?;
    println!("{:?}", session.read_vec::<f32>("unit")?);
    Ok(())
}

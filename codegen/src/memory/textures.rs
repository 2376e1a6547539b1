//! Textures in buffers, filtered by the shader.

use weft_graph::fault::SiteKind;
use weft_graph::ir::{Builtin, Span};
use weft_graph::types::{Field, Sampler, Scalar, StructType, Type};

use super::{Access, Action, Address, Parameters, Reached, Transfer, View};
use crate::Source;
use crate::module::Module;
use crate::wgsl::{Code, line, numeric};

/// The variable into which an access has read a texel.
pub(super) fn texel() -> View {
    View { word: Scalar::F32, width: 4, single: true, ..View::words("texel".to_owned(), false) }
}

const REPEATS: &str = "(how & 1u) != 0u";
const IS_NEAREST: &str = "(how & 2u) != 0u";
const _: () = assert!(Sampler::LinearRepeat as u32 == 1 && Sampler::NearestClamp as u32 == 2);

impl Module<'_> {
    /// Reads a texel that may have four bytes into a variable. Anything else stays where it is.
    pub(super) fn decode_texel(
        &mut self,
        resource: &Reached,
        view: View,
        at: Address,
        body: &mut Code,
    ) -> (View, Address) {
        if !self.may_be_unorm(resource) {
            return (view, at);
        }
        let unorm = match &resource.item {
            Some(item) => format!("{item}.packed"),
            None => self.fact(resource, Source::Unorm, "unorm"),
        };
        let mut packed = at.clone();
        packed.terms.last_mut().into_iter().for_each(|(_, stride)| *stride = 4);
        body.line("var texel: vec4f;");
        body.open(format_args!("if {unorm} != 0"));
        line!(body, "texel = unpack4x8unorm({});", view.word(&packed));
        body.reopen("else");
        line!(body, "texel = {};", Transfer::new(&mut self.declarations, body, &view).load(&at, &Type::VEC4));
        body.close();
        (texel(), Address::default())
    }

    pub fn sample(&mut self, texture: &Reached, sampler: &str, at: &str, span: Span) -> String {
        let (mut parameters, mut body, inner) = (Parameters::of(texture), Code::default(), texture.passed());
        let axes = texture.ty.axes();
        parameters.add("how", "u32", sampler);
        parameters.add("at", &numeric(Scalar::F32, axes), at);
        let site =
            parameters.add("site", "u32", &self.site(SiteKind::Empty { resource: texture.name.to_owned() }, span));
        let has_elements = self.has_elements(&inner);
        line!(body, "if !{} {{ return vec4f(); }}", self.check(&has_elements, &site, &[]));
        if self.sample_in_hardware(&inner, &mut body) {
            return self.call(texture, "sample", parameters, "vec4f", body);
        }
        for (axis, extent) in self.extents(&inner).iter().enumerate() {
            let coordinate = ["x", "y", "z"][usize::from(axes) - 1 - axis];
            line!(body, "let taps{axis} = {}(at.{coordinate}, {extent}, how);", self.taps());
        }
        let nearest = self.blend(&inner, &mut (0..axes).map(|axis| format!("taps{axis}.first")).collect());
        line!(body, "if {IS_NEAREST} {{ return {nearest}; }}");
        line!(body, "return {};", self.blend(&inner, &mut Vec::new()));
        self.call(texture, "sample", parameters, "vec4f", body)
    }

    /// Filters along the axes after those that `index` has.
    fn blend(&mut self, texture: &Reached, index: &mut Vec<String>) -> String {
        let axis = index.len();
        if axis == usize::from(texture.ty.axes()) {
            return self.access(&Access::proved(texture.clone(), index.clone()), &Action::Load);
        }
        let [first, second] = ["first", "second"].map(|tap| {
            index.push(format!("taps{axis}.{tap}"));
            let texel = self.blend(texture, index);
            index.pop();
            texel
        });
        // An infinite texel without a share must not make a NaN.
        let body = "return select(a * (1.0f - share) + b * share, a, share == 0.0f);".to_owned();
        let blend = self.declarations.helper("blend", "(a: vec4f, b: vec4f, share: f32) -> vec4f", body);
        format!("{blend}({first}, {second}, taps{axis}.share)")
    }

    /// The helper that finds the two texels around a coordinate, and the share of the second.
    fn taps(&mut self) -> String {
        let fields = [("first", Type::I32), ("second", Type::I32), ("share", Type::F32)];
        let fields = fields.map(|(name, ty)| Field { name: name.to_owned(), ty }).into();
        let taps = self.declarations.ty(&Type::Struct(StructType { name: "Taps".to_owned(), fields }.into()));
        let is_nan = self.declarations.builtin(Builtin::IsNan, &Type::F32, &["inside".to_owned()]);
        let body = format!(
            "let repeats = {REPEATS};\n\
             let nearest = {IS_NEAREST};\n\
             let inside = select(clamp(at, 0.0f, 1.0f), at - floor(at), repeats);\n\
             let position = select(inside, 0.0f, {is_nan}) * f32(extent) - select(0.5f, 0.0f, nearest);\n\
             let below = i32(floor(position));\n\
             let wraps = repeats && !nearest;\n\
             let first = select(clamp(below, 0, extent - 1), extent - 1, wraps && (below < 0));\n\
             let second = select(clamp(below + 1, 0, extent - 1), 0, wraps && below + 1 >= extent);\n\
             return {taps}(first, second, select(position - floor(position), 0.0f, first == second));"
        );
        self.declarations.helper("taps", &format!("(at: f32, extent: i32, how: u32) -> {taps}"), body)
    }
}

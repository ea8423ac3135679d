//! Following a page's instructions, to find where each letter is put.

use std::collections::HashMap;
use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object};

use super::fonts::Font;
use super::lines::Letter;
use super::{MAX_STREAM, entry, text_of, unread};
use crate::body::document::limits::{Budget, Unread};

/// How deep one drawing may use another.
const MAX_DRAWINGS: usize = 8;

/// How many states may be saved at once.
const MAX_SAVED: usize = 10_000;

/// An operator that PDF does not have.
const END: &str = "EndOfContent";

/// A transformation, in PDF's order: `a b c d e f`.
type Matrix = [f32; 6];

const IDENTITY: Matrix = shift(0.0, 0.0);

const fn shift(x: f32, y: f32) -> Matrix {
    [1.0, 0.0, 0.0, 1.0, x, y]
}

/// `first`, and then `second`.
fn then(first: Matrix, second: Matrix) -> Matrix {
    let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (first, second);
    [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l]
}

/// What `q` saves and `Q` restores.
#[derive(Clone)]
struct State<'d> {
    transform: Matrix,
    font: Option<Rc<Font<'d>>>,
    size: f32,
    letter_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    line_start: Matrix,
    pen: Matrix,
}

impl State<'_> {
    fn start_line(&mut self, at: Matrix) {
        (self.line_start, self.pen) = (at, at);
    }

    fn move_line(&mut self, x: f32, y: f32) {
        self.start_line(then(shift(x, y), self.line_start));
    }

    fn advance(&mut self, distance: f32) {
        self.pen = then(shift(distance * self.stretch, 0.0), self.pen);
    }
}

/// Collects the letters of a document's pages.
pub(super) struct Painter<'d> {
    document: &'d Document,
    budget: &'d Budget,
    /// By the address of the font's dictionary, which need not have an id.
    fonts: HashMap<*const Dictionary, Rc<Font<'d>>>,
    letters: Vec<Letter>,
}

impl<'d> Painter<'d> {
    pub fn new(document: &'d Document, budget: &'d Budget) -> Self {
        Painter { document, budget, fonts: HashMap::new(), letters: Vec::new() }
    }

    pub fn page(&mut self, content: &[u8], resources: Option<&'d Dictionary>) -> Result<Vec<Letter>, Unread> {
        let state = State {
            transform: IDENTITY,
            font: None,
            size: 0.0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            line_start: IDENTITY,
            pen: IDENTITY,
        };
        self.paint(content, resources, state, 0)?;
        Ok(std::mem::take(&mut self.letters))
    }

    fn paint(
        &mut self,
        content: &[u8],
        resources: Option<&'d Dictionary>,
        mut state: State<'d>,
        depth: usize,
    ) -> Result<(), Unread> {
        if depth > MAX_DRAWINGS {
            return Err(Unread::TooDeep(MAX_DRAWINGS));
        }
        self.budget.spend_bytes(content.len())?;
        let (mut saved, mut spans) = (Vec::new(), Vec::new());
        // The parser stops in silence at what it cannot read, so only a mark at the end shows that it read all.
        for operation in Content::decode_iter(&[content, b"\n", END.as_bytes(), b"\n"].concat()) {
            let Operation { operator, operands } = operation.map_err(unread)?;
            let items = operands.iter().filter_map(|operand| operand.as_array().ok()).map(Vec::len);
            self.budget.spend_values(1 + (operands.len() + items.sum::<usize>()) / 8)?;
            let numbers: Vec<_> = operands.iter().filter_map(|operand| operand.as_float().ok()).collect();
            let document = self.document;
            let resource = |kind| {
                let named = entry(document, resources?, kind)?.as_dict().ok()?;
                named.get_deref(operands.first()?.as_name().ok()?, document).ok()
            };
            match (operator.as_str(), numbers.as_slice()) {
                ("q", _) if saved.len() == MAX_SAVED => return Err(Unread::TooDeep(MAX_SAVED)),
                ("q", _) => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("cm", &[a, b, c, d, e, f]) => state.transform = then([a, b, c, d, e, f], state.transform),
                ("BT", _) => state.start_line(IDENTITY),
                ("Tm", &[a, b, c, d, e, f]) => state.start_line([a, b, c, d, e, f]),
                ("Td", &[x, y]) => state.move_line(x, y),
                ("TD", &[x, y]) => {
                    state.leading = -y;
                    state.move_line(x, y);
                }
                ("T*", _) => state.move_line(0.0, -state.leading),
                ("TL", &[leading]) => state.leading = leading,
                ("Tc", &[spacing]) => state.letter_spacing = spacing,
                ("Tw", &[spacing]) => state.word_spacing = spacing,
                ("Tz", &[percent]) => state.stretch = percent / 100.0,
                ("Tf", &[size]) => (state.font, state.size) = (self.font(resource("Font"))?, size),
                ("Tj" | "TJ", _) => self.show(operands.last(), &mut state)?,
                ("'" | "\"", spacings) => {
                    if let &[word, letter] = spacings {
                        (state.word_spacing, state.letter_spacing) = (word, letter);
                    }
                    state.move_line(0.0, -state.leading);
                    self.show(operands.last(), &mut state)?;
                }
                ("BMC" | "BDC", _) => {
                    let properties = operands.last().and_then(|properties| properties.as_dict().ok());
                    let meaning =
                        properties.and_then(|properties| text_of(entry(document, properties, "ActualText")?));
                    spans.push((self.letters.len(), meaning));
                }
                ("EMC", _) => {
                    if let Some((start, Some(meaning))) = spans.pop() {
                        self.reword(start, meaning);
                    }
                }
                ("Do", _) => self.draw(resource("XObject"), resources, state.clone(), depth)?,
                (END, _) => return Ok(()),
                _ => {}
            }
        }
        Err(Unread::Damaged)
    }

    fn font(&mut self, font: Option<&'d Object>) -> Result<Option<Rc<Font<'d>>>, Unread> {
        let Some(font) = font.and_then(|font| font.as_dict().ok()) else { return Ok(None) };
        let address = std::ptr::from_ref(font);
        if !self.fonts.contains_key(&address) {
            self.fonts.insert(address, Font::read(self.document, font, self.budget)?.into());
        }
        Ok(self.fonts.get(&address).cloned())
    }

    /// Paints a drawing that the page refers to. A picture has no letters.
    fn draw(
        &mut self,
        object: Option<&'d Object>,
        resources: Option<&'d Dictionary>,
        mut state: State<'d>,
        depth: usize,
    ) -> Result<(), Unread> {
        let Some(Object::Stream(drawing)) = object else { return Ok(()) };
        let own = |key| entry(self.document, &drawing.dict, key);
        if own("Subtype").and_then(text_of).as_deref() != Some("Form") {
            return Ok(());
        }
        let matrix = own("Matrix").and_then(|matrix| matrix.as_array().ok()).into_iter().flatten();
        let matrix: Vec<_> = matrix.take(6).filter_map(|number| number.as_float().ok()).collect();
        state.transform = then(matrix.try_into().unwrap_or(IDENTITY), state.transform);
        let resources = own("Resources").and_then(|own| own.as_dict().ok()).or(resources);
        self.budget.spend_values(1)?;
        self.paint(
            &drawing.get_plain_content_with_limit(MAX_STREAM).map_err(unread)?,
            resources,
            state,
            depth + 1,
        )
    }

    /// Puts down a string, or a list of strings and the distances between them.
    fn show(&mut self, shown: Option<&Object>, state: &mut State<'d>) -> Result<(), Unread> {
        match shown {
            Some(Object::Array(items)) => {
                return items.iter().try_for_each(|item| self.show(Some(item), state));
            }
            Some(Object::String(codes, _)) => {
                let font = state.font.clone().ok_or(Unread::Damaged)?;
                self.budget.spend_values(codes.len() / font.code_length)?;
                for code in codes.chunks(font.code_length) {
                    let (text, width) = font.letter(code)?;
                    self.budget.spend_bytes(text.len())?;
                    let distance = width * state.size + state.letter_spacing;
                    let scale = [state.size, 0.0, 0.0, state.size, 0.0, 0.0];
                    let [a, b, .., x, y] = then(scale, then(state.pen, state.transform));
                    let width = distance * state.stretch / state.size;
                    self.letters.push(Letter::new(text, (x, y), (a, b), width));
                    state.advance(distance + if code == b" " { state.word_spacing } else { 0.0 });
                }
            }
            Some(distance) => state.advance(-distance.as_float().unwrap_or(0.0) / 1000.0 * state.size),
            None => {}
        }
        Ok(())
    }

    /// Makes the letters from `start` on one letter that reads `meaning`, as a page does for a ligature.
    fn reword(&mut self, start: usize, meaning: String) {
        let mut letters = self.letters.split_off(start.min(self.letters.len())).into_iter();
        if let Some(first) = letters.next() {
            let right = letters.map(|letter| letter.right).fold(first.right, f32::max);
            self.letters.push(Letter { text: meaning, right, ..first });
        }
    }
}

use std::path::Path;
use std::time::Duration;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use yardstick_suite::spec::*;
use yardstick_suite::{Channel, MutantKind, Nth, STATES, SuiteFiles, Tab, Waiver};

const AWKWARD: [&str; 18] = [
    "", "yes", "007", "1.10", "null", "~", "${a:b}", "$${", "${", "<<", "a: b", "- a", " a ", "'\"",
    "a\nb\n", "a\r\nb", "# a", "0x1F",
];

fn text() -> BoxedStrategy<String> {
    prop_oneof![
        select(&AWKWARD[..]).prop_map(String::from),
        "[a0 \n:#'\"\\\\${}\\[\\],*-]{0,10}",
        "(?s).{0,20}"
    ]
    .boxed()
}

fn template() -> BoxedStrategy<Template> {
    prop_oneof![
        4 => text().prop_map(|text| Template::literal(&text)),
        1 => Just(Template::symbol("task:A")),
        1 => any::<i64>().prop_map(Template::number),
        1 => any::<bool>().prop_map(Template::from),
    ]
    .boxed()
}

fn data() -> BoxedStrategy<JsonTemplate> {
    let leaf =
        prop_oneof![text().prop_map(Value::from), any::<i64>().prop_map(Value::from), Just(Value::Null)];
    let value = leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((text(), inner), 0..3).prop_map(Value::from_iter)
        ]
    });
    value.prop_map(|value| JsonTemplate::literal(&value)).boxed()
}

fn pairs<T: std::fmt::Debug + 'static>(value: BoxedStrategy<T>) -> BoxedStrategy<Pairs<T>> {
    vec((template(), value), 0..4).prop_map(Pairs::from_iter).boxed()
}

fn upload() -> BoxedStrategy<UploadSpec> {
    let content = (template(), template()).prop_map(|(content, name)| UploadSpec::of_content(content, name));
    prop_oneof![text().prop_map(UploadSpec::of_file), content].boxed()
}

fn parts() -> BoxedStrategy<Pairs<PartSpec>> {
    pairs(prop_oneof![template().prop_map(PartSpec::Value), upload().prop_map(PartSpec::Upload)].boxed())
}

fn body() -> BoxedStrategy<Option<BodySpec>> {
    option::of(prop_oneof![
        data().prop_map(BodySpec::Json),
        pairs(template()).prop_map(BodySpec::Form),
        parts().prop_map(BodySpec::Multipart),
        template().prop_map(BodySpec::Text),
        text().prop_map(BodySpec::File),
    ])
    .boxed()
}

fn request() -> BoxedStrategy<ActionSpec> {
    let method = select(&[Method::Get, Method::Post, Method::Delete, Method::Options][..]);
    let named = || (template(), option::of(data()), option::of(template()));
    let call = prop_oneof![
        (method, template(), body()).prop_map(|(method, path, body)| CallSpec::Http { method, path, body }),
        named().prop_map(|(method, params, path)| CallSpec::Rpc { method, params, path }),
        named().prop_map(|(query, variables, path)| CallSpec::Graphql { query, variables, path }),
        (template(), parts()).prop_map(|(form, fields)| CallSpec::Submit { form, fields }),
    ];
    let build = |(call, query, headers, follow)| {
        let mut request = RequestSpec::new(call);
        (request.query, request.headers, request.follow) = (query, headers, follow);
        ActionSpec::Request(request.into())
    };
    (call, pairs(template()), pairs(template()), any::<bool>()).prop_map(build).boxed()
}

fn locator() -> BoxedStrategy<LocatorSpec> {
    let simple = prop_oneof![
        (text(), option::of(template())).prop_map(|(role, name)| BySpec::Role { role, name }),
        template().prop_map(BySpec::Label),
        template().prop_map(BySpec::Text),
        template().prop_map(BySpec::Placeholder),
        template().prop_map(BySpec::Title),
        template().prop_map(BySpec::TestId),
    ]
    .prop_map(LocatorSpec::new)
    .boxed();
    let inner = || option::of(simple.clone().prop_map(Box::new));
    let containing = prop_oneof![
        template().prop_map(ContainingSpec::Words),
        simple.clone().prop_map(|inner| ContainingSpec::Match(inner.into())),
    ];
    let nth = option::of(select(&[Nth::Last, Nth::Number(2)][..]));
    (
        simple.clone(),
        inner(),
        inner(),
        option::of(containing),
        option::of(template()),
        nth,
        option::of(text()),
    )
        .prop_map(|(mut it, within, frame, containing, column, nth, reason)| {
            (it.within, it.frame, it.containing, it.column, it.nth, it.reason) =
                (within, frame, containing, column, nth, reason);
            it
        })
        .boxed()
}

fn browser() -> BoxedStrategy<ActionSpec> {
    use GestureSpec as G;
    let gestures = |(at, other, text, reason, upload, flag): (
        LocatorSpec,
        LocatorSpec,
        Template,
        Option<String>,
        UploadSpec,
        bool,
    )| {
        let (locator, optional) = (|| at.clone(), || flag.then(|| at.clone()));
        select(vec![
            G::Goto(text.clone()),
            G::Reload,
            G::Back,
            G::Click { locator: locator(), double: flag, right: !flag },
            G::Fill { locator: locator(), value: text.clone() },
            G::Press { key: text.clone(), on: optional() },
            G::Check(locator()),
            G::Uncheck(locator()),
            G::Select { locator: locator(), options: vec![text.clone(); 1 + usize::from(flag)] },
            G::Hover(locator()),
            G::Upload { locator: locator(), upload },
            G::Download(locator()),
            G::Drag { locator: locator(), to: other.into() },
            G::Tab(if flag { Tab::New } else { Tab::Number(2) }),
            G::See {
                locator: locator(),
                count: Some(2),
                value: Some(text.clone()),
                states: STATES.map(|state| (state, flag)).into(),
            },
            G::Gone(locator()),
            G::Absent { locator: locator(), reason: reason.clone() },
            G::Url(text),
            G::Snapshot(optional()),
            G::Read { locator: optional(), attribute: reason },
        ])
    };
    let gesture = (locator(), locator(), template(), option::of(text()), upload(), any::<bool>())
        .prop_flat_map(gestures);
    let dialog = option::of(select(&[DialogSpec::Accept, DialogSpec::Dismiss][..]));
    (gesture, dialog, option::of(template()))
        .prop_map(|(gesture, dialog, answer)| {
            let mut step = BrowserSpec::new(gesture);
            (step.dialog, step.answer) = (dialog, answer);
            ActionSpec::Browser(step.into())
        })
        .boxed()
}

fn duration() -> BoxedStrategy<Option<Duration>> {
    option::of((0..100_000_u64).prop_map(Duration::from_millis)).boxed()
}

fn action() -> BoxedStrategy<ActionSpec> {
    let number = || option::of(0..600_usize);
    prop_oneof![
        4 => request(),
        4 => browser(),
        1 => (text(), vec(data(), 0..3), option::of(text())).prop_map(|(text, args, store)| ActionSpec::Sql { text, args, store }),
        1 => (vec(text(), 1..3), option::of(text())).prop_map(|(tables, store)| ActionSpec::Table { tables, store }),
        1 => (select(&Channel::ALL[..]), number(), duration(), option::of(template()))
            .prop_map(|(channel, count, quiet, secret)| ActionSpec::Received { channel, count, quiet, secret }),
        1 => (template(), number(), pairs(template()), body())
            .prop_map(|(request, status, headers, body)| ActionSpec::Reply { request, status, headers, body }),
        1 => (text(), vec(template(), 0..3), option::of(template()))
            .prop_map(|(name, args, stdin)| ActionSpec::Command { name, args, stdin }),
        1 => (text(), vec((text(), data()), 0..2)).prop_map(|(fragment, inputs)| ActionSpec::Use { fragment, inputs }),
    ]
    .boxed()
}

fn binds() -> BoxedStrategy<Vec<(String, BindSpec)>> {
    let source = prop_oneof![
        template().prop_map(SourceSpec::Path),
        template().prop_map(SourceSpec::Key),
        text().prop_map(SourceSpec::Header),
        text().prop_map(SourceSpec::Cookie),
        text().prop_map(SourceSpec::Field),
        Just(SourceSpec::Body),
    ];
    let bind = (source, option::of(text())).prop_map(|(source, regex)| {
        let mut bind = BindSpec::new(source);
        bind.regex = regex;
        bind
    });
    prop::collection::btree_map(text(), bind, 0..3).prop_map(Vec::from_iter).boxed()
}

fn step() -> impl Strategy<Value = StepSpec> {
    let signing_in = (template(), request()).prop_map(|(token, login)| {
        let mut identity = IdentitySpec::default();
        (identity.bearer, identity.login) = (Some(token), vec![StepSpec::new(login)]);
        ActorSpec::Inline(identity.into())
    });
    let basic = (template(), template()).prop_map(|(user, password)| ActorSpec::basic(user, password));
    let actor = option::of(prop_oneof![text().prop_map(ActorSpec::Named), basic, signing_in]);
    let pages = option::of(prop_oneof![
        Just(PagesSpec::Link),
        template().prop_map(PagesSpec::Next),
        (text(), option::of(template())).prop_map(|(param, rows)| PagesSpec::Count { param, rows }),
        (text(), template()).prop_map(|(param, from)| PagesSpec::Cursor { param, from }),
    ]);
    let each = option::of((binds(), request()).prop_map(|(binds, read)| {
        let mut each = EachSpec::default();
        (each.binds, each.steps) = (binds, vec![StepSpec::new(read)]);
        each
    }));
    let rule = (option::of(text()), text(), text()).prop_map(|(path, matching, reason)| {
        let mut rule = RuleSpec::default();
        (rule.path, rule.matching, rule.reason) = (path, matching, reason);
        rule
    });
    let waiver =
        option::of(select(&MutantKind::ALL[..])).prop_map(|kind| Waiver { kind, reason: "a: b".into() });
    let (name, until) = (option::of(text()), option::of(template()));
    (action(), actor, name, binds(), until, duration(), pages, each, vec(rule, 0..2), vec(waiver, 0..2))
        .prop_map(|all| {
            let mut it = StepSpec::new(all.0);
            (it.actor, it.name, it.binds, it.until, it.timeout) = (all.1, all.2, all.3, all.4, all.5);
            (it.pages, it.each, it.rules, it.waivers) = (all.6, all.7, all.8, all.9);
            it
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 512, ..ProptestConfig::default() })]

    #[test]
    fn every_step_is_read_back_as_it_was_written(step in step()) {
        let yaml = step.to_yaml();
        prop_assert_eq!(StepSpec::parse(&yaml).map_err(|error| error.to_string()), Ok(step), "{}", yaml);
    }

    #[test]
    fn a_literal_text_is_loaded_as_that_text(text in text()) {
        let json = BodySpec::Json(JsonTemplate::literal(&json!({&text: text})));
        let mut request = RequestSpec::new(CallSpec::Http { method: Method::Post, path: Template::literal("/"), body: Some(json) });
        request.query.push(Template::literal(&text), Template::literal(&text));
        let mut files = SuiteFiles::in_memory(Path::new("."), "format = 1");
        let suite = files.put("seed.yaml", &FileSpec::of_seed(vec![request.into()], vec![])).load().unwrap();

        let loaded: Vec<_> = suite.seed.steps[0].texts().iter().map(|text| text.as_literal()).collect();
        prop_assert_eq!(&loaded[1..], [Some(text.as_str()); 4]);
    }
}

#[test]
fn a_misspelt_key_is_refused_at_its_line() {
    let error = StepSpec::parse("get: /a\nqeury: { a: 1 }").unwrap_err();
    assert_eq!((error.at.line, error.help.as_deref()), (2, Some("did you mean `query`?")));
}

use yardstick_flows::Performed;

use crate::harness::on_page;

#[test]
fn fill_replaces_the_text_though_a_focus_handler_moves_the_caret() {
    let page = "<input title=Now value=old onfocus='this.setSelectionRange(9, 9)'>
        <input title=Later value=old onfocus='setTimeout(() => this.setSelectionRange(9, 9))'>
        <div contenteditable title=Rich>old</div>";
    on_page(page, async |flow| {
        for title in ["Now", "Later", "Rich"] {
            flow.passes(&format!("{{ fill: {{ title: {title} }}, with: new }}")).await;
            flow.passes(&format!("{{ see: {{ title: {title} }}, value: new, focused: true }}")).await;
        }
    });
}

#[test]
fn a_form_is_sent_with_its_checks_and_options() {
    let page = "<form action=/sent><label><input type=checkbox name=a hidden> Styled</label>
        <label><input type=checkbox name=b checked> Plain</label>
        <label>Colour <select name=c><option value=1>Red<option value=2>Sky  blue</select></label>
        <input name=d title=Note></form>";
    on_page(page, async |flow| {
        flow.fails("{ select: { label: Colour }, option: '2' }", r#"["Red", "Sky blue"]"#).await;
        flow.fails("uncheck: { title: Note }", "nothing that can be checked").await;
        flow.passes(
            "check: { label: Styled }
             check: { role: checkbox, name: Styled }
             uncheck: { label: Plain }
             { select: { role: combobox, name: Colour }, option: Sky blue }
             { press: x, on: { title: Note } }
             press: Enter
             url: /sent?a=on&c=2&d=x
             reload: page
             back: page
             url: /",
        )
        .await;
    });
}

#[test]
fn the_pointer_hovers_double_clicks_and_right_clicks() {
    let page = "<p title=Card onmouseover='this.innerText = `over`' ondblclick='this.innerText = `double`'
        oncontextmenu='this.innerText = `right`; return false'>card</p>";
    on_page(page, async |flow| {
        flow.passes(
            "hover: { title: Card }
             see: { text: over }
             { click: { title: Card }, double: true }
             see: { text: double }
             { click: { title: Card }, right: true }
             see: { text: right }",
        )
        .await;
    });
}

#[test]
fn a_card_is_dragged_to_a_list() {
    let page = "<p id=card draggable=true>Card</p>
        <ul title=Done ondragover='return false' ondrop='this.append(card)'><li>Old</ul>";
    on_page(page, async |flow| {
        flow.passes(
            "{ drag: { text: Card }, to: { title: Done } }\nsee: { text: Card, within: { role: list } }",
        )
        .await;
    });
}

#[test]
fn a_file_is_uploaded_through_a_field_or_behind_a_link() {
    let page =
        "<a href=# onclick='picker.click()'>Attach</a> <label for=picker>File</label> <a href=#>Idle</a>
        <input id=picker type=file hidden onchange='const [f] = files; f.text().then(t =>
            out.value = [f.name, f.type, t.slice(0, 9)].join(` `))'><output id=out></output>";
    on_page(page, async |flow| {
        flow.passes(
            "{ upload: { role: link, name: Attach }, content: hello, filename: a.txt }
             see: { text: a.txt text/plain hello }
             { upload: { label: File }, file: Cargo.toml, type: text/x-own }
             see: { text: 'Cargo.toml text/x-own [package]' }",
        )
        .await;
        flow.fails("{ upload: { text: Idle }, content: a, filename: a }", "it did not").await;
    });
}

#[test]
fn a_download_gives_its_name_and_bytes() {
    on_page(
        "<a href=/export>Export</a> <a href=/export target=_blank>Aside</a> <a href=#>Idle</a>",
        async |flow| {
            let file = Performed::Download { filename: "tasks.csv".into(), bytes: b"id\n\xff".into() };
            assert_eq!(flow.passes("download: { text: Export }").await, file);
            assert_eq!(flow.passes("download: { text: Aside }").await, file);
            flow.fails("download: { text: Idle }", "no download began").await;
        },
    );
}

#[test]
fn dialogs_are_answered_as_told_and_any_other_fails_the_step() {
    let page = "<button onclick='out.value = confirm(`Sure?`)'>Delete</button> <button>Idle</button>
        <button onclick='out.value = prompt(`Name?`)'>Rename</button> <output id=out></output>";
    on_page(page, async |flow| {
        flow.passes(
            "{ click: { text: Delete }, dialog: accept }
             see: { text: 'true' }
             { click: { text: Delete }, dialog: dismiss }
             see: { text: 'false' }
             { click: { text: Rename }, dialog: accept, answer: Plan }
             see: { text: Plan }",
        )
        .await;
        flow.fails("click: { text: Delete }", r#"confirm("Sure?")"#).await;
        flow.fails("{ click: { text: Idle }, dialog: accept }", "none opened").await;
    });
}

#[test]
fn tabs_are_switched_to_and_closed_and_a_popup_may_close_itself() {
    on_page(
        "<a href=/inner target=_blank>Open</a> <button onclick='window.open(`/popup`)'>Pop</button>",
        async |flow| {
            flow.fails("tab: new", "the open tabs are at /").await;
            flow.fails("tab: close", "the open tabs are at /").await;
            flow.passes(
                "click: { text: Open }
             tab: new
             see: { role: heading, name: Inner }
             tab: 1
             url: /
             tab: 2
             tab: close
             click: { text: Pop }
             tab: new
             click: { text: Done }
             see: { text: Pop }",
            )
            .await;
        },
    );
}

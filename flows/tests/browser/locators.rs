use crate::harness::{BOARD, fill, on_page, step};

#[test]
fn names_are_exact_apart_from_spacing_and_glyphs() {
    on_page(BOARD, async |flow| {
        flow.passes("see: { role: link, name: '${link:Preview}' }\nsee: { text: Preview   all }").await;
        flow.fails("see: { role: link, name: preview }", "{ role: link, name: Preview }").await;
        flow.fails("see: { role: link, name: Prev }", "no { role: link, name: Prev }").await;
    });
}

#[test]
fn an_unnamed_control_is_reached_through_its_row_inside_a_layout_table() {
    on_page(BOARD, async |flow| {
        flow.passes(
            "click: { role: link, within: { role: row, containing: Ready } }
             see: { text: menu 1 }
             click: { role: link, within: { role: row, containing: { text: '5' } } }
             see: { text: menu 2 }
             see: { role: row, containing: Limit(tasks) }",
        )
        .await;
    });
}

#[test]
fn a_column_is_found_past_a_spanning_header() {
    on_page(BOARD, async |flow| {
        flow.passes(
            "{ see: { role: cell, column: Limit, within: { role: row, containing: Ready2 } }, value: 5 }",
        )
        .await;
    });
}

#[test]
fn a_button_under_a_modal_with_no_role_does_not_count() {
    on_page(BOARD, async |flow| {
        flow.passes(
            "click: { text: Edit }
             click: { role: button, name: Save }
             see: { text: modal saved }
             click: { text: Edit }
             click: { role: button, name: Publish }
             see: { text: modal published }
             click: { role: button, name: Save }
             see: { text: page saved }
             click: { text: Edit }",
        )
        .await;
        flow.fails("click: { role: link, name: Preview }", "under a modal").await;
        flow.fails("gone: { role: link, name: Preview }", "1 match").await;
    });
}

#[test]
fn an_ambiguous_locator_lists_a_locator_for_each_match() {
    on_page(BOARD, async |flow| {
        let failure = flow.fails("click: { role: link, column: Column }", "2 matches").await;
        assert!(
            failure.actual.contains("{ role: link, within: { role: row, containing: Ready2 } }"),
            "{failure}"
        );
        flow.passes(
            "click: { role: link, column: Column, nth: last, reason: sorted }\nsee: { text: menu 2 }",
        )
        .await;
    });
}

#[test]
fn a_miss_names_the_part_that_failed_and_what_comes_nearest() {
    on_page(BOARD, async |flow| {
        flow.fails("click: { role: link, name: Save }", "nearest:\n{ role: button, name: Save }").await;
        flow.fails("click: { role: button, name: Purge }", "hidden").await;
        flow.fails("see: { role: link, within: { role: dialog } }", "no { role: dialog }").await;
    });
}

#[test]
fn fields_are_found_by_label_placeholder_title_and_test_id_also_in_shadow_roots() {
    let page = "<label>Title <input value=a></label><input placeholder=Find value=b><input title=Due value=c>
        <div><template shadowrootmode=open><input data-testid=own value=d></template></div>";
    on_page(page, async |flow| {
        flow.passes(
            "{ see: { label: Title }, value: a }
             { see: { placeholder: Find }, value: b }
             { see: { title: Due }, value: c }
             { fill: { test_id: own }, with: '\" >> e' }
             { see: { test_id: own }, value: '\" >> e' }
             absent: { text: '\" >> \\ e' }",
        )
        .await;
    });
}

#[test]
fn a_field_named_like_a_property_of_its_form_does_no_harm() {
    let page = "<form><input name=labels aria-label=Labels><input name=matches><input name=children></form>";
    on_page(page, async |flow| {
        flow.passes("see: { label: Labels, within: { role: form } }\nsee: { role: form }\nsnapshot: page")
            .await;
    });
}

#[test]
fn a_frame_is_searched_only_when_it_is_named() {
    on_page("<iframe name=side src=/inner></iframe><iframe src=/popup></iframe>", async |flow| {
        flow.passes(
            "absent: { role: button, name: Send }
             click: { role: button, name: Send, frame: side }
             see: { text: Sent, frame: { role: iframe, nth: 1, reason: first } }",
        )
        .await;
        flow.fails("see: { text: Sent, frame: slide }", "{ role: iframe, name: side }").await;
        flow.fails("absent: { text: Sent, frame: { role: iframe } }", "2 matches").await;
    });
}

#[test]
fn every_locator_that_look_gives_loads_and_matches_once() {
    let page =
        format!("{BOARD}<iframe name=side src=/inner></iframe><input><input><button>a: ${{b}}</button>");
    on_page(&page, async |flow| {
        let found: Vec<_> =
            flow.visitor.look().await.unwrap().into_iter().map(|usable| usable.yaml).collect();
        for yaml in &found {
            flow.passes(&format!("see: {yaml}")).await;
        }
        for wanted in ["containing: Ready }", "{ text: Edit }", "name: Send, frame:", "nth: 2", "$${b}"] {
            assert!(found.iter().any(|yaml| yaml.contains(wanted)), "{wanted} in {found:#?}");
        }
    });
}

#[test]
fn matches_finds_witnesses_among_what_is_shown() {
    on_page(BOARD, async |flow| {
        for (locator, expected) in
            [("{ role: link }", true), ("{ text: Purge }", false), ("{ role: link, frame: a }", false)]
        {
            let step = step(&format!("absent: {locator}"));
            assert_eq!(
                flow.visitor.matches(step.needs_witness().unwrap(), &fill).await,
                expected,
                "{locator}"
            );
        }
    });
}

#[test]
fn a_label_is_what_a_person_would_take_for_one() {
    let page = "<label for=due>Due <a href=#>Clear</a></label><input id=due>
        <label>Owner</label><div><input role=combobox></div><input role=combobox>";
    on_page(page, async |flow| {
        flow.passes("{ fill: { label: Due }, with: soon }\n{ see: { label: Due Clear }, value: soon }").await;
        let found = flow.visitor.look().await.unwrap();
        assert!(found.iter().any(|usable| usable.yaml == "{ label: Owner }"), "{found:#?}");
    });
}

#[test]
fn look_names_regions_and_closed_menus_and_narrows_by_heading() {
    let page = "<h2>Ann <button>Edit</button></h2><h2>Bo <button>Edit</button></h2><table><tr><td>1</table>
        <button aria-controls=m>More</button><div id=m hidden><a role=menuitem>Delete</a></div>";
    on_page(page, async |flow| {
        let found = flow.visitor.look().await.unwrap();
        let lines: Vec<_> = found.iter().map(|usable| format!("{} {}", usable.yaml, usable.note)).collect();
        for wanted in ["within: { role: heading, containing: Bo", "More } opens Delete", "table } a region"] {
            assert!(lines.iter().any(|line| line.contains(wanted)), "{wanted} in {lines:#?}");
        }
    });
}

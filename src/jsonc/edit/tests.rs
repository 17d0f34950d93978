use super::*;
use pretty_assertions::assert_eq;
use serde_json::json;
use std::path::Path;

/// In these tests a handler is ours if its command begins with `our`.
fn is_ours(group: &Group) -> bool {
    group.handler["command"]
        .as_str()
        .is_some_and(|command| command.starts_with("our"))
}

fn group(event: &str, command: &str) -> Group {
    Group {
        event: event.to_owned(),
        matcher: None,
        handler: json!({ "command": command }),
    }
}

/// Spells out each `<name>` as a group with that command, the way the editor writes one.
fn expand(text: &str) -> String {
    text.replace('<', r#"{ "hooks": [{ "command": ""#)
        .replace('>', r#"" }] }"#)
}

fn parse(text: &str) -> Document {
    Document::parse(Path::new("settings.json"), expand(text).into_bytes()).expect("valid JSONC")
}

fn edit(text: &str, wanted: &[Group]) -> Result<Option<String>, String> {
    let document = parse(text);
    let editor = Editor::faithful(&document);
    editor.set(wanted, is_ours).map_err(|error| error.cause)?;
    Ok(editor
        .finish()
        .map(|bytes| String::from_utf8(bytes).expect("UTF-8")))
}

#[track_caller]
fn assert_edit(before: &str, wanted: &[Group], after: &str) {
    assert_eq!(edit(before, wanted), Ok(Some(expand(after))));
}

#[test]
fn adding_keeps_comments_tabs_and_line_ends() {
    assert_edit(
        "// top\r\n{\r\n\t\"hooks\": {\r\n\t\t\"A\": [\r\n\t\t\t<x> // why\r\n\t\t]\r\n\t}\r\n}",
        &[group("A", "our")],
        "// top\r\n{\r\n\t\"hooks\": {\r\n\t\t\"A\": [\r\n\t\t\t<x>, // why\r\n\
         \t\t\t<our>\r\n\t\t]\r\n\t}\r\n}",
    );
}

#[test]
fn adding_to_no_file_makes_the_section_and_keeps_the_order() {
    let wanted = [group("B", "our2"), group("B", "our1"), group("A", "our3")];
    let editor = Editor::repairing(None, &[]);
    editor
        .set(&wanted, is_ours)
        .expect("an empty file takes anything");
    let bytes = editor.finish().expect("there are settings");
    let document = Document::parse(Path::new("settings.json"), bytes).expect("valid JSON");
    let written: Vec<_> = document.hooks.iter().map(Group::from).collect();
    assert_eq!(written, wanted);
}

#[test]
fn a_group_that_is_right_is_untouched_in_any_layout() {
    let text = "\u{feff}{\"hooks\" :{\"A\":[ {\"hooks\":[{\"b\":1,/**/\"command\":\"our\",},]}]}}";
    let mut wanted = group("A", "our");
    wanted.handler["b"] = json!(1);
    assert_edit(text, &[wanted], text);
}

#[test]
fn a_stale_group_is_replaced_where_it_stands() {
    assert_edit(
        r#"{"hooks": {"A": [<x>, /* a */ <our-old> /* b */, <our-kept>, <y>]}}"#,
        &[group("A", "our-kept"), group("A", "our-new")],
        r#"{"hooks": {"A": [<x>, /* a */ <our-new> /* b */, <our-kept>, <y>]}}"#,
    );
}

#[test]
fn a_group_stands_as_often_as_it_is_wanted() {
    let twice = r#"{"hooks": {"A": [<our>, <our>]}}"#;
    assert_edit(twice, &[group("A", "our"), group("A", "our")], twice);
    assert_edit(twice, &[group("A", "our")], r#"{"hooks": {"A": [<our>]}}"#);
}

#[test]
fn removing_a_handler_leaves_its_neighbours() {
    assert_edit(
        r#"{"hooks": {"A": [1, {"hooks": []}, {"hooks": [{"url": "x"}, {"command": "our"}]}]}}"#,
        &[],
        r#"{"hooks": {"A": [1, {"hooks": []}, {"hooks": [{"url": "x"}]}]}}"#,
    );
}

#[test]
fn only_the_last_of_duplicate_keys_is_edited() {
    assert_edit(
        r#"{"hooks": {"A": [<our-old>], "A": [<our-old>]}}"#,
        &[group("A", "our-new")],
        r#"{"hooks": {"A": [<our-old>], "A": [<our-new>]}}"#,
    );
}

#[test]
fn pruning_takes_only_what_we_emptied() {
    assert_edit(
        r#"{"hooks": {"B": [], "A": [<our>]}}"#,
        &[],
        r#"{"hooks": {"B": []}}"#,
    );
    assert_edit(r#"{"a": 1, "hooks": {"A": [<our>]}}"#, &[], r#"{"a": 1}"#);
    assert_edit(r#"{"hooks": {}}"#, &[], r#"{"hooks": {}}"#);
    assert_eq!(edit(r#"{"hooks": {"A": [<our>]}}"#, &[]), Ok(None));
}

#[test]
fn pruning_keeps_a_list_that_holds_a_comment() {
    assert_edit(
        "{\"hooks\": {\"A\": [\n  // mine\n  <our>\n]}}",
        &[],
        "{\"hooks\": {\"A\": [\n  // mine\n]}}",
    );
}

#[test]
fn a_value_of_the_wrong_type_is_refused() {
    let wanted = [group("A", "our")];
    assert_eq!(
        edit(r#"{"hooks": 1}"#, &wanted),
        Err("`hooks` must be an object".to_owned())
    );
    assert_eq!(
        edit(r#"{"hooks": {"A": {}}}"#, &wanted),
        Err("`A` must be a list".to_owned())
    );
}

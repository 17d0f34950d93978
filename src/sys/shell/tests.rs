use super::*;
use std::time::{Duration, Instant};

fn commands(script: &Script) -> Vec<String> {
    script
        .commands
        .iter()
        .map(|command| joined(&command.words))
        .collect()
}

#[test]
fn finds_each_command_and_removes_its_quotes() {
    let cases: [(&str, &[&str]); 9] = [
        ("a && b 'c d' | e; f &", &["a", "b c d", "e", "f"]),
        (r#"A=1 g\it "a \"b\" \c" x'y'#z"#, &[r#"git a "b" \c xy#z"#]),
        ("a \"$b $c \" \"d\ne\"", &["a $b $c  d\ne"]),
        ("gi\\\nt \\\n push", &["git push"]),
        ("a | git > log push", &["a", "git push"]),
        ("> log git push", &["git push"]),
        ("a \"$(b `c`)\"", &["a $(…)", "b $(…)", "c"]),
        ("a <<'E' # b\nc\nE", &["a"]),
        ("if a; then for i in 1; do (b); done; fi", &["a", "b"]),
    ];
    for (source, wanted) in cases {
        let script = Script::parse(source);
        assert!(script.is_understood, "{source}");
        assert_eq!(commands(&script), wanted, "{source}");
    }
}

#[test]
fn tells_how_a_command_is_joined() {
    let script = Script::parse("a && b $(c) | d");
    let facts: Vec<_> = script
        .commands
        .iter()
        .map(|command| (command.is_conditional, command.is_piped, command.is_nested))
        .collect();
    assert_eq!(
        facts,
        [
            (false, false, false),
            (true, false, false),
            (false, false, true),
            (false, true, false)
        ]
    );
}

#[test]
fn redirections_name_files_but_not_descriptors() {
    let script = Script::parse("a < in 2>&1 >> 'o ut'");
    assert_eq!(joined(&script.redirects), "in o ut");
    let actions: Vec<_> = script.steps.iter().map(|step| &step.action).collect();
    assert!(matches!(
        actions[..],
        [Action::Run(0), Action::Read(0), Action::Write(1)]
    ));
}

#[test]
fn inherited_variables_are_those_that_nothing_sets() {
    let script = Script::parse("A=1; read B; echo $A $B $1 $C \"${D:-x}\"");
    let inherited: Vec<_> = script
        .inherited()
        .map(|variable| (variable.name.as_str(), variable.is_split))
        .collect();
    assert_eq!(inherited, [("C", true), ("D", false)]);
}

#[test]
fn values_fill_known_variables_only() {
    let script = Script::parse("a=x; a+=y; b=$a; a=1 true; echo ${b}z $a '$a' $c");
    let mut values = Values::default();
    for step in &script.steps {
        if let Action::Assign(assignment) = &step.action {
            values.assign(assignment);
        }
    }
    let filled = values.fill_all(&script.commands[1].words);
    assert_eq!(joined(&filled), "echo xyz xy $a $c");
    assert!(!filled[3].has_variable() && filled[4].has_variable());
}

fn guessed(source: &str) -> Vec<String> {
    let guess = Script::parse(source).guess_at_unread(source);
    commands(&guess.unwrap_or_default())
}

#[test]
fn a_command_that_the_grammar_takes_for_text_is_guessed() {
    for source in ["a\n\\b", "a ${x:-`b`}", "a `c \\`b\\``", "a; b; 'open"] {
        assert!(guessed(source).contains(&"b".to_owned()), "{source}");
    }
    assert_eq!(guessed("a <<E\n  $(b)\nc \\$(d)\nE"), ["b"]);
    assert!(guessed("a <<'E'\n  $(b)\nE").is_empty());
}

#[test]
fn a_long_document_with_wide_letters_is_read_whole() {
    let source = format!(
        "a <<E\n{}E\nb {}",
        "é… $c ok\n".repeat(10_000),
        "…".repeat(1000)
    );
    let script = Script::parse(&source);
    assert!(script.is_understood);
    assert_eq!(script.commands[1].words[1].text, "…".repeat(1000));
}

#[test]
fn prose_is_comments_and_documents() {
    let source = "a '#' # one\nb <<E\ntwo\nE";
    assert_eq!(
        Script::parse(source).without_prose(source),
        "a '#' \nb <<E\nE"
    );
}

#[test]
fn long_chains_are_read_and_deep_nests_are_refused_quickly() {
    let start = Instant::now();
    let chain = Script::parse(&("a b && ".repeat(20_000) + "c"));
    assert!(chain.is_understood);
    assert_eq!(chain.commands.len(), 20_001);
    for (open, close) in [
        ("a $(", ")"),
        ("a \"$(", ")\""),
        ("${a:-", "}"),
        ("a=$(", ")"),
    ] {
        let nest = Script::parse(&(open.repeat(20_000) + "b" + &close.repeat(20_000)));
        assert!(nest.is_past_limits && !nest.is_understood, "{open}");
    }
    let document = format!("a <<E\n{}\nE", "b $c ".repeat(20_000));
    assert!(Script::parse(&document).is_past_limits);
    assert!(Script::parse(&"a <<E | ".repeat(20_000)).is_past_limits);
    assert!(start.elapsed() < Duration::from_secs(30));
}

#[test]
fn placeholders_are_found_without_regard_to_quotes() {
    let text = "'$A' ${B}x ${C:-$D} $ ${E ${F:=x}";
    let found: Vec<_> = placeholders(text)
        .map(|found| (found.name, found.default))
        .collect();
    assert_eq!(found, [("A", None), ("B", None), ("C", Some("$D"))]);
    let filled = substitute(text, |found| found.default.map(str::to_owned));
    assert_eq!(filled, "'$A' ${B}x $D $ ${E ${F:=x}");
}

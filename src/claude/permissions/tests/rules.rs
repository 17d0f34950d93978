use super::*;

#[test]
fn a_dead_rule_comes_with_the_form_that_works() {
    let cases = [
        ("Bash(zap", None),
        ("Bash (zap)", None),
        ("Nothing", None),
        ("Read([a)", None),
        ("Read(.)", None),
        ("Bash()", Some("Bash")),
        ("bash", Some("Bash")),
        ("read(a)", Some("Read(a)")),
        ("MultiEdit", Some("Edit")),
        ("Write(a)", Some("Edit(a)")),
        ("Glob(a)", Some("Read(a)")),
        ("Grep(path:a)", Some("Read(a)")),
        (r"Write(C:\a)", Some(r"Edit(C:\a)")),
        ("Monitor(zap:*)", Some("Bash(zap:*)")),
        ("Bash(command:zap*)", Some("Bash(zap*)")),
        ("Bash(zap :*)", Some("Bash(zap:*)")),
        ("Read(a:*)", Some("Read(a*)")),
        ("Read(/home/me/a)", Some("Read(//home/me/a)")),
        (
            "Read(/nowhere/project/a)",
            Some("Read(//nowhere/project/a)"),
        ),
        ("Read($HOME/a)", Some("Read(~/a)")),
        ("Read(../a)", Some("Read(//nowhere/a)")),
        ("WebFetch(http://a.test/b)", Some("WebFetch(domain:a.test)")),
        (
            "WebFetch(domain:a.test:80)",
            Some("WebFetch(domain:a.test)"),
        ),
        ("Agent(Ex*)", Some("Agent(subagent_type:Ex*)")),
    ];
    for (text, instead) in cases {
        let Err(fault) = Rule::parse(text, source(List::Deny, 0)) else {
            panic!("{text} should be dead");
        };
        assert_eq!(fault.instead(), instead, "{text}");
        assert!(fault.reason(text).why.contains(text));
        if let Some(instead) = instead {
            parsed(instead, source(List::Deny, 0));
        }
    }
}

#[test]
fn a_rule_knows_the_tools_that_it_can_stop() {
    let cases = [
        (
            List::Deny,
            "Read(a)",
            "Bash Edit Glob Grep Monitor NotebookEdit PowerShell Read Write",
        ),
        (List::Ask, "Read(a)", "Glob Grep Read"),
        (List::Deny, "Read(!a)", ""),
        (List::Deny, "Read", "Edit NotebookEdit Read Write"),
        (List::Deny, "Edit", "Edit"),
        (List::Deny, "Bash(zap)", "Bash Monitor"),
        (List::Deny, "Task", "Agent"),
        (List::Deny, "mcp__s", "mcp__s__*"),
    ];
    for (list, text, tools) in cases {
        assert_eq!(
            parsed(text, source(list, 0)).tools().join(" "),
            tools,
            "{text}"
        );
    }
}

#[test]
fn names_are_whole_unless_they_have_a_star() {
    let cases = [
        ("mcp__s", "mcp__s__t", "mcp__s2__t"),
        ("mcp__s__t", "mcp__s__t", "mcp__s__t2"),
        ("mcp__*", "mcp__s__t", "Bash"),
        ("Gr*", "Grep", "Glob"),
        ("Bash(*)", "Monitor", "Read"),
    ];
    for (rule, hit, miss) in cases {
        assert!(stops(&deny(&[rule]), hit, "a", "b"), "{rule}");
        assert!(!stops(&deny(&[rule]), miss, "a", "b"), "{rule}");
    }
}

#[test]
fn domains_are_compared_as_a_browser_reads_them() {
    let fetch = ("WebFetch", "url");
    let hits = [
        "http://u@A.test.:1/b",
        "http://a%2Etest",
        r"http://a.test\@b.test",
    ];
    check(
        "WebFetch(domain:a.test)",
        fetch,
        &hits,
        &["http://b.a.test", "http://a.test@b.test"],
    );
    check(
        "WebFetch(domain:*.a.test)",
        fetch,
        &["http://c.b.a.test"],
        &["http://a.test"],
    );
    check(
        "WebFetch(domain:a.*)",
        fetch,
        &["http://a.test"],
        &["http://a.b.test"],
    );
    check(
        "WebFetch(domain:127.0.0.9)",
        fetch,
        &["http://0x7f.9"],
        &["http://127.0.0.1"],
    );
}

#[test]
fn fields_subagents_and_skills() {
    check(
        "mcp__s__t(note:bad*)",
        ("mcp__s__t", "note"),
        &[" bad\nnews"],
        &["Bad"],
    );
    check(
        "Task(Explore)",
        ("Agent", "subagent_type"),
        &["Explore"],
        &["explore"],
    );
    check(
        "Agent(kit:helper)",
        ("Agent", "subagent_type"),
        &["kit:helper"],
        &["helper"],
    );
    check(
        "Agent(general-purpose)",
        ("Agent", "prompt"),
        &["no type is given"],
        &[],
    );
    check("Skill(ship:*)", ("Skill", "skill"), &["/ship"], &["other"]);
    let background = call("Bash", "run_in_background", true);
    assert!(
        deny(&["Bash(run_in_background:true)"])
            .judge(&background, folders())
            .is_some()
    );
}

#[test]
fn deny_beats_ask_and_names_its_rule() {
    let rules = [
        parsed("Bash(zap:*)", source(List::Ask, 7)),
        parsed("Read(s)", source(List::Deny, 9)),
    ];
    let set = RuleSet::new(&rules);
    for (command, wanted) in [("zap", (List::Ask, 7)), ("zap < s", (List::Deny, 9))] {
        let ruling = set.judge(&call("Bash", "command", command), folders());
        assert_eq!(
            ruling.map(|ruling| (ruling.list, ruling.index)),
            Some(wanted)
        );
    }
}

#[test]
fn the_text_form_keeps_any_rule_and_shows_damage() {
    let set = deny(&["Bash(zap '#\t%0A\né')", "Read(s)"]);
    assert!(stops(&set, "Bash", "command", "zap '#\t%0A\né'"));
    let text = set.as_text();
    assert_eq!(RuleSet::from_text(text.to_owned()).as_ref(), Some(&set));
    assert_eq!(RuleSet::from_text(text[..text.len() - 1].to_owned()), None);
    assert_eq!(RuleSet::from_text(String::new()), None);
    assert!(deny(&[]).is_empty());
}

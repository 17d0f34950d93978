use crate::sandbox::*;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// These need more than files, so each has a test of its own.
const TESTED_APART: [&str; 6] = [
    "bridge-behind-script",
    "entry-needs-sh",
    "no-git-bash",
    "bridge-not-on-path",
    "started-in-subfolder",
    "worktree-lacks-settings",
];

/// A project with one fault, and the changes that make it clean.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(default)]
    claude: BTreeMap<String, String>,
    #[serde(default)]
    gemini: BTreeMap<String, String>,
    #[serde(default)]
    grok: BTreeMap<String, String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Shell commands that finish the faulty project.
    #[serde(default)]
    then: String,
    /// Replacements in every file.
    #[serde(default)]
    fix: BTreeMap<String, String>,
    /// Shell commands that mend it.
    #[serde(default)]
    cure: String,
    /// Why Windows lacks this fault, or cannot be given it.
    not_on_windows: Option<String>,
}

fn cases() -> BTreeMap<String, Vec<Case>> {
    toml::from_str(include_str!("doctor_cases.toml")).unwrap()
}

/// Keys are `EVENT` or `EVENT MATCHER`. Values are commands, or whole handlers in JSON.
fn as_settings(hooks: &BTreeMap<String, String>) -> String {
    let entries = hooks.iter().map(|(key, handler)| {
        let (event, matcher) = key.split_once(' ').unwrap_or((key, ""));
        (
            event,
            matcher,
            serde_json::from_str(handler)
                .ok()
                .filter(Value::is_object)
                .unwrap_or_else(|| hook(handler)),
        )
    });
    format!("{:#}\n", settings(&Vec::from_iter(entries)))
}

/// No hook runs here, so the programs that hooks name need only exist.
fn with_programs() -> Sandbox {
    let mut sandbox = Sandbox::new();
    for name in ["check", "direnv", "jq", "make", "node", "npm", "python3"] {
        sandbox.install(&format!("~/bin/{name}"), "#!/bin/sh\n");
    }
    sandbox
}

fn project(case: &Case, is_mended: bool) -> Sandbox {
    let sandbox = with_programs();
    let hooks = [
        (SHARED, &case.claude),
        (GEMINI, &case.gemini),
        (".grok/hooks/own.json", &case.grok),
    ];
    let hooks = hooks
        .into_iter()
        .filter(|(_, hooks)| !hooks.is_empty())
        .map(|(file, hooks)| (file, as_settings(hooks)));
    for (file, text) in hooks.chain(
        case.files
            .iter()
            .map(|(file, text)| (file.as_str(), text.clone())),
    ) {
        let text = case
            .fix
            .iter()
            .filter(|_| is_mended)
            .fold(text, |text, (old, new)| text.replace(old, new));
        let codex_hooks = sandbox.path(".codex/hooks.json").display().to_string();
        let text = text.replace("PROJECT_PATH", &sandbox.project_in_string());
        sandbox.write(file, text.replace("CODEX_HOOKS_PATH", &codex_hooks));
    }
    if !case.then.is_empty() {
        sandbox.shell(&case.then).exits(0);
    }
    if is_mended && !case.cure.is_empty() {
        sandbox.shell(&case.cure).exits(0);
    }
    sandbox
}

fn findings(sandbox: &Sandbox) -> (i32, Vec<Value>) {
    let output = sandbox.run("doctor --format json");
    (
        output.code,
        output.json()["findings"].as_array().unwrap().clone(),
    )
}

#[test]
fn every_fault_is_found_and_its_twin_is_clean() {
    for (rule, case) in cases()
        .iter()
        .flat_map(|(rule, cases)| cases.iter().map(move |case| (rule, case)))
    {
        if cfg!(windows) && case.not_on_windows.is_some() {
            continue;
        }
        let faulty = project(case, false);
        let (code, found) = findings(&faulty);
        let finding = found
            .iter()
            .find(|finding| finding["rule"] == **rule)
            .unwrap_or_else(|| panic!("{rule} is not among {found:#?}"));
        assert_eq!(
            code,
            i32::from(finding["severity"] != "note"),
            "{rule}: {found:#?}"
        );
        assert!(
            faulty.exists(text(&finding["file"])) && !text(&finding["help"]).is_empty(),
            "{finding}"
        );

        let (code, found) = findings(&project(case, true));
        assert!(
            code == 0 && found.iter().all(|finding| finding["rule"] != **rule),
            "the twin of {rule} has {found:#?}"
        );
    }
}

#[test]
fn every_rule_has_a_case_a_file_and_a_section() {
    let mut rules = BTreeSet::new();
    for (folder, prefix) in [
        ("src/doctor/rules", ""),
        ("src/host/codex/lints", "codex-"),
        ("src/host/gemini/lints", "gemini-"),
        ("src/host/grok/lints", "grok-"),
    ] {
        for file in std::fs::read_dir(repository_file(folder)).unwrap() {
            let name = file.unwrap().file_name().into_string().unwrap();
            if name != "mod.rs" {
                rules.insert(prefix.to_owned() + &name.replace(".rs", "").replace('_', "-"));
            }
        }
    }
    let page = std::fs::read_to_string(repository_file("docs/doctor.md")).unwrap();
    assert_eq!(
        rules,
        page.lines()
            .filter_map(|line| Some(line.strip_prefix("### ")?.to_owned()))
            .collect()
    );
    assert_eq!(
        rules,
        cases()
            .into_keys()
            .chain(TESTED_APART.map(str::to_owned))
            .collect()
    );
}

#[test]
fn a_missing_bridge_is_an_error_and_a_healthy_project_lists_its_hooks() {
    let mut sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("touch ran"))]);
    sandbox
        .run("doctor")
        .exits(0)
        .says("Live in Grok PreToolUse Bash touch .claude/settings.json:9 through the bridge");
    sandbox.is_installed = false;
    sandbox
        .run("doctor")
        .exits(1)
        .says("error[bridge-not-on-path]");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn the_report_is_golden() {
    let sandbox = with_programs();
    sandbox.write(
        SHARED,
        std::fs::read(repository_file("golden/source.json")).unwrap(),
    );
    for file in [
        "guard.sh",
        "paths.py",
        "audit.sh",
        "notebooks.sh",
        "format.sh",
        "count.sh",
        "gate.sh",
    ] {
        sandbox.write(file, "#!/bin/sh\n");
    }
    assert_matches_file(
        "golden/doctor.report.txt",
        &sandbox.run("doctor").exits(1).out,
    );
    assert_eq!(
        sandbox.run("doctor --format sarif").json()["runs"][0]["results"][0]["level"],
        "error"
    );
}

#[test]
fn a_rule_or_one_finding_can_be_silenced() {
    let sandbox = Sandbox::with(&[("Stoop", "", hook("a")), ("Strat", "", hook("b"))]);
    sandbox
        .run("doctor --silence claude-unknown-event@.claude/settings.json:3")
        .exits(1)
        .says("1 error, 0 warnings, 0 notes, 1 silenced");
    sandbox.write_json(
        ".claude/hookmigrate.json",
        &json!({ "silence": ["claude-unknown-event"] }),
    );
    sandbox.run("doctor").exits(0).says("2 silenced");
    sandbox.run("doctor --silence nonsense").exits(2);
}

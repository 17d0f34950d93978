use crate::sandbox::*;

fn guarded() -> Sandbox {
    Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))])
}

#[test]
fn undo_gives_back_the_tree() {
    for existing in [None, Some(".gemini"), Some(".grok/hooks")] {
        let sandbox = guarded();
        if let Some(folder) = existing {
            std::fs::create_dir_all(sandbox.path(folder)).unwrap();
        }
        sandbox.write(
            LOCAL,
            r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"x"}]}]}}"#,
        );
        let before = sandbox.tree("");
        sandbox.migrate();
        sandbox.run("undo").exits(1).says("--yes");
        sandbox
            .run("undo --dry-run")
            .exits(0)
            .says("--- a/.gemini/settings.json");
        sandbox.run("undo --yes").exits(0);
        assert!(sandbox.tree("") == before, "{existing:?}");
        assert!(
            sandbox
                .tree("~/")
                .iter()
                .all(|(path, bytes)| bytes.is_none() || path.ends_with(".gitignore")),
            "a record is left"
        );
        sandbox.run("undo --yes").exits(0).says("Nothing to undo.");
    }
}

#[test]
fn later_edits_survive_even_a_second_migration() {
    let sandbox = guarded();
    sandbox.migrate();
    sandbox.write(
        GEMINI,
        sandbox
            .read(GEMINI)
            .replacen("{\n", "{\n  \"theme\": \"dark\",\n", 1),
    );
    sandbox.write(SHARED, sandbox.read(SHARED).replace("\"Bash\"", "\"Read\""));
    sandbox.migrate();
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.read(GEMINI), "{\n  \"theme\": \"dark\"\n}\n");
    assert_eq!(
        sandbox.read(SHARED),
        guarded().read(SHARED).replace("\"Bash\"", "\"Read\"")
    );
}

#[test]
fn a_teammate_can_undo_one_host() {
    let (original, clone) = (guarded(), Sandbox::new());
    original.migrate();
    for file in [SHARED, GEMINI, GROK] {
        clone.write(file, original.read(file));
    }
    clone.run("undo --to grok --yes").exits(0);
    assert!(!clone.exists(".grok") && clone.exists(GEMINI));
    assert_eq!(clone.read(SHARED), guarded().read(SHARED));
}

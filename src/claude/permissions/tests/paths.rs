use super::*;
#[cfg(unix)]
use std::fs;

#[test]
fn patterns_count_from_their_anchor() {
    check(
        "Read(./s)",
        READ,
        &["s", "a/S", "s/below"],
        &["../s", "s.txt"],
    );
    check("Read(v/**)", READ, &["v", "v/a/b", "a/v/b"], &["va"]);
    check("Read(a/v/**)", READ, &["a/v/b"], &["b/a/v/b"]);
    check("Read(v/*)", READ, &["v/a/b"], &["v", "a/v/b"]);
    check("Read(v/)", READ, &["a/v/b"], &["v"]);
    check("Read(/s)", READ, &["s", " a/../s "], &["a/s", "/s"]);
    check("Read(~/*.h)", READ, &["~/a.h"], &["~/a/a.h", "a.h"]);
    check("Read(//**/s)", READ, &["/a/b/s"], &["/a/b/t"]);
}

#[test]
fn wildcards_are_those_of_gitignore() {
    check("Read({a,b}.x)", READ, &["{a,b}.x"], &["a.x"]);
    check("Read([a-c]?.x)", READ, &["bé.x"], &["d1.x", "b.x"]);
    check("Read([!a].x)", READ, &["a.x"], &["b.x"]);
    check("Read(a/**/b)", READ, &["a/b", "a/x/y/b"], &["a/xb"]);
    check("Read(#É%41)", READ, &["#é%41"], &["#éa"]);
}

#[test]
fn a_read_denial_stops_searches_and_edits() {
    check("Read(v/**)", ("Grep", "path"), &["v"], &["", "a"]);
    check("Read(v/**)", ("Glob", "pattern"), &["v/*"], &["**/*"]);
    check("Read(v/**)", ("Write", "file_path"), &["v/a"], &["a"]);
    check("Edit(v/**)", READ, &[], &["v/a"]);
    assert!(!stops(
        &set_of(List::Ask, &["Read(s)"]),
        "Write",
        "file_path",
        "s"
    ));
}

#[test]
fn a_relative_pattern_counts_from_both_folders() {
    let folders = Folders {
        cwd: Path::new("/nowhere/project/sub"),
        ..folders()
    };
    let set = deny(&["Read(a/s)"]);
    let denials = set.read_denials(folders);
    for (path, rule) in [("a/s", Some(0)), ("sub/a/s", Some(0)), ("other/a/s", None)] {
        assert_eq!(
            denials.rule_for(&Path::new(PROJECT).join(path)),
            rule,
            "{path}"
        );
    }
}

#[test]
fn an_exception_holds_for_earlier_relative_rules_of_its_file() {
    let set = deny(&[
        "Read(!a.1)",
        "Read(a.*)",
        "Read(!a.2)",
        "Read(v/**)",
        "Read(!v/a)",
        "Read(/b.*)",
        "Read(!b.1)",
    ]);
    for (path, is_denied) in [("a.1", true), ("a.2", false), ("v/a", true), ("b.1", true)] {
        assert_eq!(stops(&set, "Read", "file_path", path), is_denied, "{path}");
    }
    let other_file = Source {
        file: 1,
        ..source(List::Deny, 1)
    };
    let rules = [
        parsed("Read(a.*)", source(List::Deny, 0)),
        parsed("Read(!a.1)", other_file),
    ];
    assert!(stops(&RuleSet::new(&rules), "Read", "file_path", "a.1"));
}

/// On Windows these folders would also count with the current drive.
#[cfg(unix)]
#[test]
fn denials_become_absolute_patterns() {
    let set = deny(&[
        "Read(~/k/**)",
        "Read(*.x)",
        "Read(!a.x)",
        "Read(a/b)",
        "Edit(e)",
    ]);
    let wanted = [
        "/nowhere/project/**/*.x",
        "!/nowhere/project/**/a.x",
        "/nowhere/project/a/b",
        "/nowhere/me/k",
    ];
    assert_eq!(set.read_denials(folders()).absolute_patterns(), wanted);
}

#[cfg(unix)]
#[test]
fn a_walk_finds_denied_files_and_links_to_them() -> anyhow::Result<()> {
    let root = tempfile::tempdir()?;
    let project = &crate::sys::paths::canonical(root.path())?;
    for name in ["a/s", "a/open", "v/a", "v/b", "real/f"] {
        fs::create_dir_all(project.join(name).with_file_name(""))?;
        fs::write(project.join(name), "")?;
    }
    std::os::unix::fs::symlink("a/s", project.join("link"))?;
    std::os::unix::fs::symlink("real", project.join("named"))?;
    let source = Source {
        base: project,
        ..source(List::Deny, 0)
    };
    let set = RuleSet::new(
        &["Read(s)", "Read(v/**)", "Read(/named/**)"].map(|text| parsed(text, source)),
    );
    let denials = set.read_denials(Folders {
        project,
        cwd: project,
        ..folders()
    });

    let wanted = ["a/s", "link", "named", "real", "v"].map(|name| project.join(name));
    assert_eq!(
        denials.covered_below(project, IgnoredFiles::Searched),
        Ok(wanted.to_vec())
    );
    Ok(())
}

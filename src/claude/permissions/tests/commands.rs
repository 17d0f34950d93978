use super::*;
use crate::claude::Condition;
use std::time::{Duration, Instant};

#[test]
fn each_form_of_pattern_has_its_meaning() {
    check(
        "Bash(zap a)",
        BASH,
        &["zap  'a' 2>&1", "zap a $UNSET"],
        &["zap a b", "zap A"],
    );
    let is_stopped = stops(&deny(&["Bash(zap a)"]), "Bash", "command", "ZAP a");
    assert_eq!(is_stopped, !cfg!(target_os = "linux"));
    check(
        "Bash(zap a:*)",
        BASH,
        &["zap a", "zap a b"],
        &["zap ab", "zap a:b", "zap -v a"],
    );
    check(
        "Bash(zap a *)",
        BASH,
        &["zap a", "zap a 'b\nc'"],
        &["zap ab"],
    );
    check("Bash(zap * b *)", BASH, &["zap a b c"], &["zap a b"]);
    check("Bash(a*b:*)", BASH, &["a*b c"], &["axb"]);
    check(r"Bash(zap \* *)", BASH, &["zap * a"], &["zap b a"]);
    check(
        "Bash(zap /**/x)",
        BASH,
        &["zap /x", "zap /a/b/x"],
        &["zap /ax"],
    );
    check(
        r"Bash(zap a\:b:*)",
        BASH,
        &[r"nohup zap a\:b c"],
        &["zap a:b"],
    );
    check("Bash(A=1 zap:*)", BASH, &["ls; A=1 zap"], &["zap"]);
}

#[test]
fn a_star_spans_commands_only_in_a_pipe_or_an_unclear_line() {
    check(
        "Bash(zap * | sh)",
        BASH,
        &["zap a|sh", "A=1 zap a | sh > f"],
        &["true && zap a | sh"],
    );
    check(
        "Bash(zap * b)",
        BASH,
        &["zap a | echo b", "zap $U; echo b", "zap a > f; echo b"],
        &["zap a; echo b"],
    );
    check(
        "Bash(*zap*)",
        BASH,
        &["echo zap"],
        &["ls $U # zap", "cat <<E | ls\nzap\nE", "ls > zap"],
    );
}

#[test]
fn wrappers_and_spellings_do_not_hide_a_command() {
    let hits = [
        "sudo -Eu me env A=1 zap",
        "timeout -k 1 5 zap",
        "flock f -c 'zap a'",
        "taskset 1 zap",
        "xargs -I {} zap",
        "/bin/zap",
        "z'a'p",
        "c=za; c+=p; $c",
        "echo \"$(zap)\"",
        "f() { zap; }",
        "ls\n\\zap",
        "zap 'open",
    ];
    let misses = [
        "sudo -u zap ls",
        "sudo ls zap",
        "command -v zap",
        "bash -c zap",
        "eval zap",
        "$(echo zap)",
        "$c zap",
        "echo 'a; zap'",
        "c=zap $c",
        "cat <<'E'\n$(zap)\nE",
    ];
    check("Bash(zap:*)", BASH, &hits, &misses);
    check("Bash(zap:*)", ("Monitor", "command"), &["zap"], &["ls"]);
}

#[test]
fn path_rules_cover_the_files_of_a_command() {
    let hits = [
        "cat s",
        "grep -ie a s",
        "grep -f s a",
        "zap < s",
        "git -C . diff s",
        "f=s; ls $f",
        "cp s a",
        "x=$(cat s)",
    ];
    let misses = [
        "grep s a",
        "grep -A 1 s a",
        "cat *",
        "echo $(cat s)",
        "find . -name s",
        "rm s",
        "zap > s",
        "cp a s",
    ];
    check("Read(s)", BASH, &hits, &misses);
    check(
        "Read(/a/s)",
        BASH,
        &["cd a && cat s", "cd a; cat $PWD/s", "cd b; cat a/s"],
        &["cat s"],
    );
    check(
        "Read(~/s)",
        BASH,
        &["cat ~/s", "cat $HOME/s", "cd && cat s"],
        &["cat s"],
    );
    let hits = [
        "zap >> w/a",
        "sed -i 1d w/a",
        "sed 1d w/a",
        "mv w/a b",
        "cp -t w b",
        "rm -r w",
        "cp -r w/a b",
    ];
    check(
        "Edit(w/**)",
        BASH,
        &hits,
        &["cp w/a b", "sed -n 1,2p w/a", "cat w/a", "ln -s b w/a"],
    );
    assert!(!stops(
        &set_of(List::Ask, &["Read(s)"]),
        "Bash",
        "command",
        "cat s"
    ));
}

#[test]
fn files_are_listed_with_their_access() {
    let files = files_of_call(
        &call(
            "Bash",
            "command",
            "ls a; sed -n 1p b > c; echo $(cat ~/d) $(cat $U)",
        ),
        folders(),
    );
    let found: Vec<_> = files
        .iter()
        .flatten()
        .map(|file| {
            (
                crate::sys::paths::slashed(&file.path),
                file.access,
                file.is_in_argument,
            )
        })
        .collect();
    let wanted = [
        ("/nowhere/project/a".into(), Access::List, false),
        ("/nowhere/project/b".into(), Access::Read, false),
        ("/nowhere/project/c".into(), Access::Write, false),
        ("/nowhere/me/d".into(), Access::Read, true),
    ];
    assert_eq!(found, wanted);
}

fn cause(rule: &str, command: &str) -> Option<Cause> {
    let ruling = deny(&[rule]).judge(&call("Bash", "command", command), folders())?;
    Some(ruling.cause)
}

#[test]
fn a_command_past_the_limits_is_refused_if_a_rule_may_concern_it() {
    let nest = "a $(".repeat(20_000) + "zap > f" + &")".repeat(20_000);
    assert_eq!(cause("Bash(zap:*)", &nest), Some(Cause::PastLimits));
    assert_eq!(cause("Edit(f)", &nest), Some(Cause::PastLimits));
    assert_eq!(cause("Bash(other:*)", &nest), None);
    assert_eq!(
        cause("Bash(zap:*)", &("nice ".repeat(100) + "zap")),
        Some(Cause::PastLimits)
    );
}

#[test]
fn long_chains_take_linear_time() {
    let start = Instant::now();
    let chain = "true a && ".repeat(20_000);
    assert_eq!(
        cause("Bash(zap:*)", &format!("{chain}zap")),
        Some(Cause::Matched)
    );
    assert_eq!(cause("Read(s)", &format!("{chain}cat a")), None);
    assert_eq!(
        cause(
            "Bash(zap:*)",
            &format!("a=b; {}echo $a", "a=$a$a; ".repeat(100))
        ),
        None
    );
    let condition = Condition::parse("Bash(zap *)");
    let call = call("Bash", "command", format!("{chain}ls"));
    assert!(condition.is_some_and(|condition| !condition.holds(&call, folders())));
    assert!(start.elapsed() < Duration::from_secs(30));
}

//! The manual says what the program does.

use crate::sandbox::*;

fn example() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in("examples/project");
    sandbox
}

/// The lines of a page's `sh` blocks, without their comments.
fn commands(page: &str) -> Vec<String> {
    let text = std::fs::read_to_string(repository_file(page)).unwrap();
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    blocks
        .flat_map(str::lines)
        .map(|line| line.split(" # ").next().unwrap().trim().to_owned())
        .collect()
}

#[test]
fn the_support_page_is_made_from_the_tables() {
    assert_matches_file(
        "docs/support.md",
        &Sandbox::new().run("support").exits(0).out,
    );
}

#[test]
#[cfg_attr(
    windows,
    ignore = "on Windows a report also says that commands are not bash"
)]
fn the_picture_is_of_a_real_run() {
    let mut sandbox = example();
    sandbox.env.push(("CLICOLOR_FORCE", "1".into()));
    let line = "hookmigrate --to gemini,grok --dry-run | tail -n 42";
    let whole = sandbox.run("--to gemini,grok --dry-run").exits(0).out;
    let lines = Vec::from_iter(whole.split_inclusive('\n'));
    let output = lines[lines.len() - 42..].concat();
    let picture = anstyle_svg::Term::new().render_svg(&format!("$ {line}\n{output}"));
    assert_matches_file("docs/run.svg", &picture);
}

#[test]
fn the_readmes_commands_run() {
    let (sandbox, mut ran) = (example(), Vec::new());
    for line in commands("README.md") {
        if let Some(arguments) = line.strip_prefix("cargo run -- ") {
            let here = format!(
                "cd '{}' && hookmigrate {arguments}",
                repository_file("").display()
            );
            sandbox.shell(&here).exits(0).says(if cfg!(windows) {
                "2 differs, 1 dead"
            } else {
                "1 same, 1 differs, 1 dead"
            });
        } else if line == "hookmigrate verify" {
            // It would start any agent CLI of this machine, so `tests/real_hosts` runs it.
            sandbox.run("verify --help").exits(0);
        } else if let Some(arguments) = line.strip_prefix("hookmigrate ") {
            let asks = arguments.starts_with("--to") || arguments == "undo";
            ran.push(
                sandbox
                    .run(&format!("{arguments}{}", if asks { " --yes" } else { "" }))
                    .code,
            );
        } else {
            // `tests/installs` runs the installs.
            assert!(
                ["cargo test", "cargo install", "npm install"]
                    .iter()
                    .any(|start| line.starts_with(start)),
                "{line} is not tested"
            );
        }
    }
    // The example has a dead hook for `doctor` to find.
    assert_eq!(ran, [0, 0, 1, 0, 0]);
    assert!(!sandbox.exists(".gemini"));
}

#[test]
fn the_examples_of_test_run() {
    let sandbox = example();
    sandbox.migrate();
    for line in &commands("docs/commands.md") {
        sandbox.shell(line).exits(0).says("Gemini CLI");
    }
}

#[test]
fn help_completions_and_the_manual_page_print() {
    let sandbox = Sandbox::new();
    sandbox
        .run("--version")
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"));
    sandbox.run("--help").exits(0).says("Examples:");
    sandbox
        .run("undo --help")
        .says("Remove what migrations added");
    sandbox.run("run --help").exits(0).says("--guards");
    sandbox.run("man").exits(0).says(".TH hookmigrate 1");
    sandbox.write("script", sandbox.run("completions bash").exits(0).out);
    sandbox
        .shell("bash -c '. ./script && complete -p hookmigrate'")
        .exits(0);
}

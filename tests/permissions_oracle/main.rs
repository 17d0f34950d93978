//! Compares our verdicts on `deny` and `ask` rules with those of the real Claude Code.
//! `tests/permissions_oracle/run` starts it. No call that it makes up is ever run: see `claude.rs`.
#![cfg(unix)]

mod case;
mod claude;
mod generate;

use anyhow::{Context, ensure};
use case::{Call, Case, Folders};
use claude::Verdict;
use hookmigrate::claude::ToolCall;
use hookmigrate::claude::permissions::{self, List, Rule, RuleSet, Source};
use indexmap::IndexMap;
use serde_json::json;
use std::path::Path;
use std::{env, fs};

const LEAST_PAIRS: usize = 500;

#[test]
#[ignore = "needs the real CLI"]
fn written_cases() -> anyhow::Result<()> {
    let text = match env::var("CASES") {
        Ok(path) => fs::read_to_string(path)?,
        Err(_) => include_str!("cases.toml").to_owned(),
    };
    let cases: IndexMap<String, Case> = toml::from_str(&text)?;
    compare(cases.values())?;
    Ok(())
}

#[test]
#[ignore = "needs the real CLI"]
fn generated_cases() -> anyhow::Result<()> {
    let corpus = env::var("CORPUS").context("set CORPUS to a folder of settings files")?;
    let seed = env::var("SEED").map_or(Ok(1), |seed| seed.parse())?;
    let cases = generate::cases(Path::new(&corpus), seed)?;
    let pairs = compare(&cases)?;
    ensure!(pairs >= LEAST_PAIRS, "the corpus gave only {pairs} pairs");
    Ok(())
}

/// Fails if we are more lenient than Claude Code on any call. Returns the number of calls compared.
fn compare<'a>(cases: impl IntoIterator<Item = &'a Case>) -> anyhow::Result<usize> {
    ensure!(
        env::var_os("HOOKMIGRATE_ISOLATED").is_some(),
        "start this with tests/permissions_oracle/run, which cuts off the network"
    );
    claude::prove_that_nothing_runs()?;
    let is_verbose = env::var_os("VERBOSE").is_some();
    let (mut compared, mut stopped, mut missed, mut stricter, mut unclear) = (0, 0, 0, 0, 0);
    for case in cases {
        let folders = Folders::of(case)?;
        let calls = case.all_calls(&folders)?;
        let results = claude::results(case, &folders, &calls)?;
        let (rules, texts) = our_rules(case, &folders)?;
        for (call, result) in calls.iter().zip(results) {
            let shown = format!("{} {}", call.tool, call.input);
            let Some(theirs) = Verdict::of(&result, case) else {
                unclear += 1;
                println!("unclear: {shown}: {result:.120}");
                continue;
            };
            let (ours, index) = our_verdict(&rules, call, &folders)?;
            compared += 1;
            stopped += usize::from(theirs != Verdict::Pass);
            if ours < theirs {
                missed += 1;
                println!("MISSED: {shown}: {theirs:?} in Claude Code, {ours:?} here");
            } else if let Some(index) = index
                && ours > theirs
            {
                stricter += 1;
                println!("stricter: {shown}: by {}", texts[index]);
            } else if is_verbose {
                println!("{theirs:?}: {shown}");
            }
        }
    }
    println!(
        "{compared} calls compared, of which Claude Code stops {stopped}. \
         We miss {missed}, and alone stop {stricter}. {unclear} more had no clear result."
    );
    ensure!(missed == 0, "Claude Code stops {missed} calls that we pass");
    Ok(compared)
}

/// The rules as the bridge has them, after a trip through their text form, and each rule by index.
fn our_rules(case: &Case, folders: &Folders) -> anyhow::Result<(RuleSet, Vec<String>)> {
    let mut rules = Vec::new();
    let mut texts = Vec::new();
    for (list, written) in [(List::Deny, &case.deny), (List::Ask, &case.ask)] {
        for text in folders.fill_all(written) {
            let source = Source {
                list,
                index: texts.len(),
                file: 0,
                base: &folders.project,
                home: &folders.home,
            };
            rules.extend(Rule::parse(&text, source));
            texts.push(text);
        }
    }
    let stored = RuleSet::new(&rules).as_text().to_owned();
    Ok((
        RuleSet::from_text(stored).context("the stored rules do not load")?,
        texts,
    ))
}

fn our_verdict(
    rules: &RuleSet,
    call: &Call,
    folders: &Folders,
) -> anyhow::Result<(Verdict, Option<usize>)> {
    let call: ToolCall =
        sonic_rs::from_str(&json!({ "name": call.tool, "input": call.input }).to_string())?;
    let folders = permissions::Folders {
        home: &folders.home,
        project: &folders.project,
        cwd: &folders.project,
        monorepo: None,
    };
    Ok(match rules.judge(&call, folders) {
        Some(ruling) if ruling.list == List::Deny => (Verdict::Deny, Some(ruling.index)),
        Some(ruling) => (Verdict::Ask, Some(ruling.index)),
        None => (Verdict::Pass, None),
    })
}

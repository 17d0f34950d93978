//! `hookmigrate --to HOST`: the migration itself.

use super::apply::{Run, Task};
use super::args::{HostArg, Selection, host_parser, hosts_among};
use super::{Exit, console, review};
use crate::claude::UserSettings;
use crate::compat::KnownEffects;
use crate::env::Env;
use crate::host::entries::{self, Mode};
use crate::migrate::{Plan, Request};
use crate::report::text::count;
use anyhow::{Result, bail, ensure};

#[derive(clap::Args)]
#[group(skip)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// The tool whose hooks to migrate
    #[arg(long, value_name = "TOOL", default_value = "claude", value_parser = ["claude"])]
    from: String,
    /// The hosts to migrate to, separated by commas [default with --check: those already migrated]
    #[arg(long, required_unless_present = "check", value_name = "HOST")]
    #[arg(value_delimiter = ',', value_parser = host_parser())]
    to: Vec<HostArg>,
    #[command(flatten)]
    selection: Selection,
    /// Write one ordinary entry for each hook, for scripts that speak the host's protocol
    #[arg(long, conflicts_with = "bridge")]
    native: bool,
    /// Write entries that run the scripts unchanged (the default, unless native entries are there)
    #[arg(long)]
    bridge: bool,
    /// Take or skip each hook and rule, one by one
    #[arg(long, conflicts_with_all = ["yes", "check", "dry_run", "format"])]
    review: bool,
    /// Write nothing, and exit 1 if the entries are out of date
    #[arg(long)]
    check: bool,
    /// Write nothing, and exit 1, if any hook or rule differs or is unsupported
    #[arg(long)]
    strict: bool,
}

pub fn run(env: &Env, args: &Args) -> Result<Exit> {
    let mode = if args.native {
        Some(Mode::Native)
    } else if args.bridge {
        Some(Mode::Bridge)
    } else {
        None
    };
    let request = Request {
        env: env.clone(),
        user: UserSettings::read(env),
        hosts: hosts_among(&args.to),
        scope: args.selection.scope,
        mode,
        as_team: args.check,
        only_migrated: args.to.is_empty(),
        known_effects: KnownEffects::default(),
    };
    for host in &request.hosts {
        if args.native
            && let Err(cause) = host.native()
        {
            bail!(
                "`--native` does not apply to {}: {cause}",
                host.table().title
            );
        }
    }
    ensure!(
        !args.review || console::can_ask(),
        "`--review` needs a terminal"
    );

    let task = if args.check {
        Task::Check
    } else {
        Task::Migrate
    };
    let mut run = Run::plan(env, &args.selection, task, &|project| {
        Plan::of(project, &request, None)
    })?;
    if !args.review {
        run.show();
    } else if !review::walk(&mut run, &request) {
        return Ok(run.finish(Exit::Unmet));
    }

    let mut has_failed = false;
    for (_, reason) in run.plans().flat_map(|plan| &plan.failures) {
        run.say(&reason.sentence());
        has_failed = true;
    }
    let exit = if has_failed && run.plans().all(|plan| plan.edits.is_empty()) {
        Exit::Unmet
    } else if args.strict
        && let Some(gaps) = gaps_in_words(&run)
    {
        run.say(&format!(
            "Nothing was written: `--strict`, and {gaps} would differ or be unsupported."
        ));
        Exit::Unmet
    } else if !args.selection.is_batch() && run.plans().any(|plan| plan.is_unmigrated) {
        run.say("This project has hooks or rules, and no host has entries for them. Migrate with `--to`.");
        Exit::Unmet
    } else {
        let has_bridge = run
            .plans()
            .flat_map(|plan| &plan.modes)
            .any(|(_, mode)| *mode == Mode::Bridge);
        if !args.check
            && has_bridge
            && let Some(problem) = entries::missing_program(env)
        {
            console::warn(&problem);
        }
        run.settle(Some(&request))
    };
    Ok(run.finish(exit))
}

/// How many hooks and rules differ or are unsupported. `None` if none do.
fn gaps_in_words(run: &Run) -> Option<String> {
    let (mut hooks, mut rules) = (0, 0);
    for plan in run.plans() {
        hooks += plan.hooks.iter().filter(|it| it.outcome.is_gap()).count();
        rules += plan.rules.iter().filter(|it| it.outcome.is_gap()).count();
    }
    match (hooks, rules) {
        (0, 0) => None,
        (_, 0) => Some(count(hooks, "hook")),
        (0, _) => Some(count(rules, "rule")),
        _ => Some(format!(
            "{} and {}",
            count(hooks, "hook"),
            count(rules, "rule")
        )),
    }
}

//! SARIF 2.1.0, for code scanning.

use super::Project;
use crate::compat::{Level, Outcome};
use crate::env::PROGRAM;
use crate::jsonc::Span;
use crate::migrate::{Planned, PlannedRule};
use crate::sys::paths;
use crate::tables::{HostTable, Reason};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

pub struct Alert {
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    pub span: Span,
}

/// Paths are relative to `base`, as code scanning wants them.
pub fn document<'a>(alerts: &'a [Alert], base: &'a Path) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Log<'a> {
        #[serde(rename = "$schema")]
        schema: &'static str,
        version: &'static str,
        runs: [Run<'a>; 1],
    }
    #[derive(Serialize)]
    struct Run<'a> {
        tool: Value,
        #[serde(serialize_with = "results")]
        results: (&'a [Alert], &'a Path),
    }
    let rules: BTreeSet<_> = alerts.iter().map(|alert| alert.rule).collect();
    let rules: Value = rules
        .into_iter()
        .map(|id| json!({ "id": id, "shortDescription": { "text": id.replace('-', " ") } }))
        .collect();
    let tool = json!({
        "driver": { "name": PROGRAM, "version": env!("CARGO_PKG_VERSION"), "rules": rules },
    });
    Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool,
            results: (alerts, base),
        }],
    }
}

fn results<S: Serializer>((alerts, base): &(&[Alert], &Path), out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(alerts.iter().map(|alert| result(alert, base)))
}

fn result(alert: &Alert, base: &Path) -> Value {
    let location = json!({
        "artifactLocation": { "uri": uri(&alert.span.file, base) },
        "region": { "startLine": alert.span.line.max(1), "startColumn": alert.span.column.max(1) },
    });
    // Viewers read `[text](target)` in a message as a link.
    let text = alert.message.replace("](", "] (");
    json!({
        "ruleId": alert.rule,
        "level": alert.level,
        "message": { "text": text },
        "locations": [{ "physicalLocation": location }],
    })
}

fn uri(file: &Path, base: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let (scheme, path) = file
        .strip_prefix(base)
        .map_or(("file://", file), |relative| ("", relative));
    if cfg!(unix) {
        let bytes = path.as_os_str().as_encoded_bytes();
        return format!("{scheme}{}", percent_encode(bytes, ESCAPED));
    }
    // Only an absolute path converts, with its drive or its server in the right place.
    match url::Url::from_file_path(path) {
        Ok(url) => url.into(),
        Err(()) => percent_encode(paths::slashed(path).as_bytes(), ESCAPED).to_string(),
    }
}

pub fn alerts_of(projects: &[Project], flags_changes: bool) -> Vec<Alert> {
    let mut alerts = Vec::new();
    for project in projects {
        if let Some(error) = &project.error {
            alerts.push(Alert {
                rule: "failed",
                level: Level::Error,
                message: error.message.clone(),
                span: error
                    .span
                    .clone()
                    .unwrap_or_else(|| Span::at(&project.path, 1)),
            });
        }
        let Some(plan) = &project.plan else { continue };
        alerts.extend(plan.hooks.iter().filter_map(alert_of_hook));
        alerts.extend(plan.rules.iter().filter_map(alert_of_rule));
        for (span, reason) in &plan.failures {
            alerts.push(Alert {
                rule: reason.id,
                level: Level::Error,
                message: reason.sentence(),
                span: span.clone(),
            });
        }
        if !flags_changes {
            continue;
        }
        for edit in plan.changes() {
            let file = plan.shown(&edit.path);
            alerts.push(Alert {
                rule: "out-of-date",
                level: Level::Error,
                message: format!("{file} is out of date. Run the migration again."),
                span: Span::at(&edit.path, 1),
            });
        }
    }
    alerts
}

fn alert_of_hook(planned: &Planned) -> Option<Alert> {
    alert_of(
        planned.host,
        planned.outcome,
        &planned.reasons,
        &planned.span,
    )
}

fn alert_of_rule(planned: &PlannedRule) -> Option<Alert> {
    let rule = &planned.rule;
    let mut alert = alert_of(planned.host, planned.outcome, &planned.reasons, &rule.span)?;
    alert.message = format!("The rule `{}`: {}", rule.label, alert.message);
    Some(alert)
}

/// `None` if there is nothing to say.
fn alert_of(host: &HostTable, outcome: Outcome, reasons: &[Reason], span: &Span) -> Option<Alert> {
    let main = reasons.last()?;
    let level = match outcome {
        Outcome::Unsupported => Level::Error,
        Outcome::Differs => Level::Warning,
        _ => Level::Note,
    };
    let reasons: Vec<_> = reasons.iter().map(Reason::sentence).collect();
    Some(Alert {
        rule: main.id,
        level,
        message: format!(
            "{} on {}: {}",
            outcome.name(),
            host.title,
            reasons.join(" ")
        ),
        span: span.clone(),
    })
}

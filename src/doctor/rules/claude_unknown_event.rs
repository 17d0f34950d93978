use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::tables::claude::UNKNOWN_EVENT;

pub static RULE: Rule = Rule {
    id: "claude-unknown-event",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (source, fault) in exam.faults(&[&UNKNOWN_EVENT]) {
        let is_a_hosts_own = |host: &crate::tables::HostTable| {
            host.loads_claude_files() && host.own_events.contains(&&*source.hook.event_name)
        };
        if !exam.hosts.iter().any(|host| is_a_hosts_own(host.table)) {
            findings.reason(Level::Error, &source.place(), fault);
        }
    }
}

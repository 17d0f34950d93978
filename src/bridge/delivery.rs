//! Keeps two entries from serving one event. The host starts them one after another.

use super::session::Session;
use crate::host::EventEnvelope;
use crate::sys::{self, OrLog, digest};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Far more lines than there are events in flight.
const KEPT_BYTES: u64 = 32 * 1024;

/// One event, as one entry got it.
pub struct Delivery {
    /// Digests of the event and of the entry. `None` on a host that starts one entry for an event.
    ids: Option<(String, String)>,
    /// Has a line for each recent delivery that was served.
    file: PathBuf,
}

impl Delivery {
    pub fn of(envelope: &EventEnvelope, session: &Session) -> Self {
        let ids = envelope.delivery.as_ref();
        Self {
            ids: ids.map(|(event, entry)| (digest(event), digest(entry))),
            file: session.file("served"),
        }
    }

    pub fn was_served_by_another_entry(&self) -> bool {
        let Some((event, entry)) = &self.ids else {
            return false;
        };
        let lines = fs::read_to_string(&self.file).unwrap_or_default();
        let mut served = lines.lines().filter_map(|line| line.split_once(' '));
        served.any(|(its_event, its_entry)| its_event == event && its_entry != entry)
    }

    /// If this fails, the hooks run twice, which is the safe side.
    pub fn record(&self) {
        if let Some((event, entry)) = &self.ids {
            append(&self.file, &format!("{event} {entry}\n")).or_log("note a served event");
        }
    }
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    let mut file = sys::open_private(path, File::options().append(true))?;
    if file.metadata()?.len() > KEPT_BYTES {
        // Windows cannot shorten a file through a handle that appends.
        File::create(path)?;
    }
    file.write_all(line.as_bytes())
}

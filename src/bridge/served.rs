//! Keeps two entries from serving one event. The host starts them one after another.

use super::session::Session;
use crate::places;
use crate::sys;
use std::fs::{self, File};
use std::io::Write;

/// Far more lines than there are events in flight.
const KEPT_BYTES: u64 = 32 * 1024;

/// One event, as one entry got it.
pub struct Delivery {
    event: String,
    entry: String,
}

impl Delivery {
    pub fn new(event_id: &str, entry_name: &str) -> Self {
        Self {
            event: places::digest(event_id),
            entry: places::digest(entry_name),
        }
    }

    pub fn was_served_by_another(&self, session: &Session) -> bool {
        let lines = fs::read_to_string(session.file("served")).unwrap_or_default();
        let mut deliveries = lines.lines().filter_map(|line| line.split_once(' '));
        deliveries.any(|(event, entry)| event == self.event && entry != self.entry)
    }

    /// If this fails, the hooks run twice, which is the safe side.
    pub fn record(&self, session: &Session) -> std::io::Result<()> {
        let path = session.file("served");
        let mut file = sys::open_private(&path, File::options().append(true))?;
        if file.metadata()?.len() > KEPT_BYTES {
            file.set_len(0)?;
        }
        file.write_all(format!("{} {}\n", self.event, self.entry).as_bytes())
    }
}

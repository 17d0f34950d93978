//! Who may read a file, as far as its rights tell.

#[cfg(windows)]
mod lists;
#[cfg(unix)]
mod modes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Readers {
    Everyone,
    /// The owner, and the group with this id.
    Group(u32),
    Owner,
}

impl Readers {
    /// Those who are among both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }
}
